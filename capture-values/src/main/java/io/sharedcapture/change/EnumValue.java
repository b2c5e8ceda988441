package io.sharedcapture.change;

/**
 * The value of an ENUM column.
 *
 * @param number the label's place in the definition, from 1; or 0 for what a lenient SQL mode
 *     stores in place of an invalid value
 * @param label the label, which is empty for number 0
 */
public record EnumValue(int number, String label) {
  /** Returns the label. */
  @Override
  public String toString() {
    return label;
  }
}
