package io.sharedcapture.store;

/**
 * A place in the log. One order spans all tables of a capture; the numbers have holes.
 *
 * @param value the number that a change at this place has as its version
 */
public record Position(long value) implements Comparable<Position> {
  @Override
  public int compareTo(Position other) {
    return Long.compare(value, other.value);
  }
}
