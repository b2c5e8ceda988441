package io.sharedcapture.store.internal.frame;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import org.junit.jupiter.api.Test;

class ProblemsTest {
  @Test
  void everyReasonComesBackAsItWasStored() {
    for (Reason reason : Reason.values()) {
      Problem problem = new Problem(reason, "[GAP] It broke.", "Mend it.");

      assertThat(Problems.fromColumn(Problems.toColumn(problem))).isEqualTo(problem);
    }
  }

  @Test
  void aLaterVersionsReasonKeepsItsTextAndIsWrittenBackByteForByte() {
    byte[] stored = stored("INTERNAL", "[MOON_PHASE] It broke.");

    Problem read = Problems.fromColumn(stored);

    assertThat(read).isEqualTo(new Problem(Reason.INTERNAL, "[MOON_PHASE] It broke.", "Mend it."));
    assertThat(Problems.toColumn(read)).isEqualTo(stored);
    assertThat(Problems.fromColumn(stored("MOON_PHASE", "It broke."))).isEqualTo(read);
  }

  private static byte[] stored(String reason, String detail) {
    return new ByteWriter().text(reason).text(detail).text("Mend it.").toByteArray();
  }
}
