package io.sharedcapture.change;

import java.util.List;

/**
 * The value of a SET column.
 *
 * @param bits one bit for each member of the definition, the first lowest; the 64th is the sign
 * @param labels the members that are present, in the definition's order
 */
public record SetValue(long bits, List<String> labels) {
  public SetValue {
    labels = List.copyOf(labels);
  }

  /** Returns the labels with commas between, as MySQL prints them. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    // The server writes no comma after a leading empty label.
    labels.forEach(label -> text.append(text.isEmpty() ? "" : ",").append(label));
    return text.toString();
  }
}
