package io.sharedcapture.testkit.matrix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.error.CaptureException;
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
  void noTwoCasesShareAName() {
    assertThat(new FaultMatrixIT().cases()).extracting(Case::name).doesNotHaveDuplicates();
  }
}
