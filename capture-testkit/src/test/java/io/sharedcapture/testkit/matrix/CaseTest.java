package io.sharedcapture.testkit.matrix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.error.CaptureException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CaseTest {
  @Test
  void casesAreSelectedByWholeNameOrWithStarsInTheMatrixsOrder() {
    assertThat(Case.select(SinkCases.all(), "target-*, R13"))
        .extracting(Case::name)
        .containsExactly("R13", "target-reply-lost", "target-rollback");
  }

  @Test
  void aNameThatIsNoCaseIsRefusedWithTheChoices() {
    assertThatThrownBy(() -> Case.select(SinkCases.all(), "R13,R1."))
        .isInstanceOf(CaptureException.class)
        .hasMessageContainingAll("'R1.'", "R13-reject");
  }

  @Test
  void aTurnHasEachCaseOnceAndThreeTurnsAreAllArrangements() {
    List<Case> cases = new FaultMatrixIT().cases();
    List<Case> turns = new ArrayList<>();
    for (int turn = 7; turn < 10; turn++) {
      List<Case> arranged = Arrangement.arrange(cases, "turn-" + turn);
      assertThat(arranged)
          .hasSameSizeAs(cases)
          .extracting(Case::arrangement)
          .contains(Arrangement.values());
      turns.addAll(arranged);
    }
    assertThat(turns).containsExactlyInAnyOrderElementsOf(Arrangement.arrange(cases, "all"));
    assertThatThrownBy(() -> Arrangement.arrange(cases, "both")).hasMessageContaining("one-server");
  }

  @Test
  void noTwoCasesShareAName() {
    assertThat(new FaultMatrixIT().cases()).extracting(Case::name).doesNotHaveDuplicates();
  }
}
