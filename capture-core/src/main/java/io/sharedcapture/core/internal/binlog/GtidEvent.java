package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.UUID;

/**
 * The event that begins every transaction.
 *
 * @param tag the GTID's tag, or the empty string
 * @param number the GTID's number, or 0 if the transaction has none
 * @param micros when it first committed, in microseconds since 1970; 0 if that is not known
 */
public record GtidEvent(UUID server, String tag, long number, long micros) {
  private static final int LOGICAL_CLOCK_BYTES = 17;
  private static final int TIME_BYTES = 7;
  private static final long ORIGINAL_TIME_FOLLOWS = 1L << 55;

  private static final int UUID_FIELD = 1;
  private static final int NUMBER_FIELD = 2;
  private static final int TAG_FIELD = 3;
  private static final int TIME_FIELD = 6;
  private static final int ORIGINAL_TIME_FIELD = 7;

  public static GtidEvent read(Event event) {
    return event.type() == EventType.GTID_TAGGED
        ? readTagged(event.reader())
        : readPlain(event.reader());
  }

  /** Returns the GTID without its number. */
  public String origin() {
    return tag.isEmpty() ? server.toString() : server + ":" + tag;
  }

  public boolean hasSameOrigin(GtidEvent other) {
    return server.equals(other.server) && tag.equals(other.tag);
  }

  private static GtidEvent readPlain(ByteReader in) {
    in.skip(1);
    UUID server = new UUID(in.bigEndian(8), in.bigEndian(8));
    long number = in.littleEndian(8);
    if (in.remaining() < LOGICAL_CLOCK_BYTES + TIME_BYTES) {
      return new GtidEvent(server, "", number, 0);
    }
    in.skip(LOGICAL_CLOCK_BYTES);
    long micros = in.littleEndian(TIME_BYTES);
    long original = (micros & ORIGINAL_TIME_FOLLOWS) == 0 ? 0 : in.littleEndian(TIME_BYTES);
    return new GtidEvent(
        server, "", number, original != 0 ? original : micros & ~ORIGINAL_TIME_FOLLOWS);
  }

  /** A tagged event is numbered fields, after a format version, a size and one more number. */
  private static GtidEvent readTagged(ByteReader in) {
    for (int i = 0; i < 3; i++) {
      number(in);
    }
    long[] server = new long[2];
    String tag = "";
    long number = 0;
    long micros = 0;
    for (long field; in.remaining() > 0 && (field = number(in)) <= ORIGINAL_TIME_FIELD; ) {
      switch ((int) field) {
        case UUID_FIELD -> {
          for (int i = 0; i < 16; i++) {
            server[i / 8] = server[i / 8] << 8 | number(in);
          }
        }
        case NUMBER_FIELD -> number = number(in) >>> 1; // Signed, with the sign in the lowest bit.
        case TAG_FIELD -> tag = in.text((int) number(in));
        case TIME_FIELD, ORIGINAL_TIME_FIELD -> {
          long time = number(in);
          micros = time != 0 ? time : micros;
        }
        default -> number(in);
      }
    }
    if (number == 0) {
      throw new MalformedBytesException("a tagged GTID has no number");
    }
    return new GtidEvent(new UUID(server[0], server[1]), tag, number, micros);
  }

  /** The first byte's trailing ones say how many more follow. */
  private static long number(ByteReader in) {
    int first = in.u8();
    int more = Integer.numberOfTrailingZeros(~first);
    return more == 8 ? in.littleEndian(8) : (in.littleEndian(more) << 8 | first) >>> (more + 1);
  }
}
