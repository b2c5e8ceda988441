package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far the binlog has been read for a stream that the main reader does not write.
 *
 * @param point what has been read. Unless it names the source's server, the GTIDs alone say that
 * @param completeTo the commit time there, in milliseconds since 1970, or 0 if that is not known
 */
public record ParkedPlace(ResumePoint point, long completeTo, @Nullable Takeover takeover) {

  /**
   * What Debezium had delivered when a stream took over from it: all up to a point, with the rows
   * of XA transactions that were only prepared there, and the start of one more transaction.
   *
   * @param partial that transaction's GTID, or without one the place where it begins
   * @param events how many of its events after the first were delivered
   * @param rows how many rows of the next event were
   */
  public record Takeover(ResumePoint from, String partial, long events, long rows) {}

  public ParkedPlace movedTo(ResumePoint next, long time) {
    return new ParkedPlace(next, Math.max(completeTo, time), takeover);
  }

  /** Returns the stored form, which ends with its digest. */
  public byte[] toBytes() {
    ByteWriter out = new ByteWriter();
    point.write(out);
    out.varint(completeTo).bool(takeover != null);
    if (takeover != null) {
      takeover.from().write(out);
      out.text(takeover.partial()).varint(takeover.events()).varint(takeover.rows());
    }
    return out.raw(Digest.of(out.toByteArray()).bytes()).toByteArray();
  }

  /** Returns nothing for bytes that were altered. */
  public static Optional<ParkedPlace> read(byte[] bytes) {
    try {
      ByteReader in = new ByteReader(bytes);
      ParkedPlace place =
          new ParkedPlace(
              ResumePoint.read(in),
              in.varint(),
              in.bool()
                  ? new Takeover(ResumePoint.read(in), in.text(), in.varint(), in.varint())
                  : null);
      return Optional.of(place).filter(same -> Arrays.equals(place.toBytes(), bytes));
    } catch (MalformedBytesException e) {
      return Optional.empty();
    }
  }
}
