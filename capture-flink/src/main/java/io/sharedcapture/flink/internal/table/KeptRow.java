package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Row;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.RowImages;
import io.sharedcapture.values.internal.row.RowLayout;
import java.time.Instant;

/**
 * A row as it was last emitted, so that it can be retracted exactly. It is kept as the source wrote
 * it, and so does not depend on the declared types.
 *
 * @param written the version of its last whole write. A cascade does not show that a row still
 *     exists
 */
record KeptRow(Row row, Instant commitTime, long version, long written) {
  static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  static Instant instant(long micros) {
    return Instant.ofEpochSecond(0, micros * 1000);
  }

  static KeptRow read(byte[] bytes, Layouts layouts) {
    ByteReader in = new ByteReader(bytes);
    long written = in.varint();
    long version = written + in.signedVarint();
    Instant commitTime = instant(version + in.signedVarint());
    RowLayout layout = layouts.find(in.bigEndian(Long.BYTES));
    return new KeptRow(layout.row(bytes, in.offset(), bytes.length), commitTime, version, written);
  }

  byte[] toBytes(Layouts layouts) {
    ByteWriter out =
        new ByteWriter(RowImages.size(row) + 40)
            .varint(written)
            .signedVarint(version - written)
            .signedVarint(micros(commitTime) - version)
            .bigEndian(layouts.idOf(row.schema()), Long.BYTES);
    return RowImages.append(row, out).toByteArray();
  }
}
