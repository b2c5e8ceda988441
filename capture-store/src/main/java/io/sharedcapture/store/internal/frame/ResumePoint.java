package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;

/**
 * Where the reader restarts. It always lies between source transactions.
 *
 * @param serverUuid whose binlog {@code place} is in; empty for a while after a failover, when the
 *     GTIDs alone say what has been read
 * @param place the end of the last event that was read
 * @param lastEventSize that event's size, or 0 if the place was reached without reading it
 * @param fingerprint that event's time and checksum. The reader reads it again before it goes on,
 *     which tells this binlog from one that was reset and has grown past the place again. Without
 *     that event it is the time at which the file was begun, or 0
 * @param gtids every GTID that has been read
 * @param anonymous whether the last transaction had no GTID, so that no other server can be shown
 *     to have it
 */
public record ResumePoint(
    String serverUuid,
    BinlogPlace place,
    long lastEventSize,
    long fingerprint,
    String gtids,
    boolean anonymous) {

  public void write(ByteWriter out) {
    out.text(serverUuid).text(place.file()).varint(place.offset());
    out.varint(lastEventSize).varint(fingerprint).text(gtids).bool(anonymous);
  }

  public byte[] toBytes() {
    ByteWriter out = new ByteWriter();
    write(out);
    return out.toByteArray();
  }

  public static ResumePoint read(ByteReader in) {
    return new ResumePoint(
        in.text(),
        new BinlogPlace(in.text(), in.varint()),
        in.varint(),
        in.varint(),
        in.text(),
        in.bool());
  }

  @Override
  public String toString() {
    return gtids.isEmpty() ? place.toString() : place + " (GTIDs " + gtids + ")";
  }
}
