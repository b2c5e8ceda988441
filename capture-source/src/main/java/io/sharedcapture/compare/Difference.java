package io.sharedcapture.compare;

import io.sharedcapture.change.Row;

/**
 * A key whose row is not the same on both sides. Its text form shows no values. Only the library
 * makes one, and it may gain components.
 *
 * @param kind how the rows differed when they were last read
 * @param key a row of the key's columns alone; {@link Row#key} has the values
 */
public record Difference(Kind kind, Row key) {
  /** How two rows differ. A key that differs only in letter case is one missing and one extra. */
  public enum Kind {
    /** The target lacks the row. */
    MISSING,
    /** Only the target has the row. */
    EXTRA,
    /** Both have the row, with different values. */
    CHANGED
  }
}
