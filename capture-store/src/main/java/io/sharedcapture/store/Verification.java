package io.sharedcapture.store;

import java.util.List;
import java.util.OptionalLong;

/**
 * What the verifier found.
 *
 * @param frames the pieces of the log that it read, which are the rows of {@code capture_frame}
 * @param changes the changes and loaded rows in them
 * @param damage what is wrong, the lowest frame first; at most the first hundred findings
 */
public record Verification(long frames, long changes, List<Damage> damage) {

  /**
   * One finding.
   *
   * @param frame the damaged or missing frame, if the finding concerns one
   * @param detail what is wrong, as a sentence
   */
  public record Damage(OptionalLong frame, String detail) {}

  /** Returns whether it found no damage. */
  public boolean isSound() {
    return damage.isEmpty();
  }
}
