package io.sharedcapture.testkit.internal.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses the event on a binlog dump connection at which a fault fires. Immutable. The events
 * inside a compressed transaction are not seen.
 */
public final class BinlogEvent {
  private static final int TYPE_OFFSET = 5; // after the packet's marker and the timestamp
  private static final int XID = 16;
  private static final Set<Integer> ROWS = Set.of(23, 24, 25, 30, 31, 32, 39);

  private final String description;
  private final List<Predicate<Packet>> steps;

  private BinlogEvent(String description, List<Predicate<Packet>> steps) {
    this.description = description;
    this.steps = steps;
  }

  /** The event that commits an InnoDB transaction. */
  public static BinlogEvent xid() {
    return new BinlogEvent("an XID event", List.of(event -> type(event) == XID));
  }

  /** An event of any type that contains the text's UTF-8 bytes, such as a table's name. */
  public static BinlogEvent containing(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return new BinlogEvent(
        "an event containing '" + text + "'", List.of(event -> event.contains(bytes)));
  }

  /** An insert, update or delete event that contains the text's UTF-8 bytes. */
  public static BinlogEvent rowsContaining(String text) {
    byte[] wanted = text.getBytes(UTF_8);
    return new BinlogEvent(
        "rows containing '" + text + "'",
        List.of(event -> ROWS.contains(type(event)) && event.contains(wanted)));
  }

  /**
   * The first such event after an earlier one, which the connection gets once the rule is armed.
   */
  public BinlogEvent after(BinlogEvent earlier) {
    return new BinlogEvent(
        description + " after " + earlier,
        Stream.concat(earlier.steps.stream(), steps.stream()).toList());
  }

  /** What one connection must see, in order. The last step is the event itself. */
  List<Predicate<Packet>> steps() {
    return steps;
  }

  private static int type(Packet event) {
    return event.payload()[TYPE_OFFSET] & 0xFF;
  }

  @Override
  public String toString() {
    return description;
  }
}
