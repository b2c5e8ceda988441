package io.sharedcapture.core.internal.marker;

import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.row.SchemaCodec;

/** A message to the reader, which takes effect where its transaction commits in the binlog. */
public sealed interface Marker {
  /** A subscription's start or reload, with the definition that was read under the table's lock. */
  record Start(
      long subscription, long operation, TableSchema schema, long estimatedRows, Lineage lineage)
      implements Marker {

    public Start(long subscription, long operation, TableSchema schema, long estimatedRows) {
      this(subscription, operation, schema, estimatedRows, Lineage.NONE);
    }
  }

  /** A subscription's stop, and whether the source is known to have no table of its name. */
  record Stop(long subscription, long operation, boolean tableGone) implements Marker {}

  /** Written before a chunk is read. */
  record Low(long attempt) implements Marker {}

  /** Written after it. */
  record High(long attempt) implements Marker {}

  /** Has the reader store its resume point now. */
  record Sync() implements Marker {}

  default byte[] toBytes() {
    ByteWriter out = new ByteWriter();
    if (this instanceof Start start) {
      out.u8(start.lineage().isEmpty() ? 'B' : 'C')
          .varint(start.subscription())
          .varint(start.operation());
      SchemaCodec.write(start.schema(), out);
      out.varint(start.estimatedRows());
      if (!start.lineage().isEmpty()) {
        start.lineage().write(out);
      }
    } else if (this instanceof Stop stop) {
      out.u8('K').varint(stop.subscription()).varint(stop.operation()).bool(stop.tableGone());
    } else if (this instanceof Low low) {
      out.u8('L').varint(low.attempt());
    } else if (this instanceof High high) {
      out.u8('H').varint(high.attempt());
    } else {
      out.u8('S');
    }
    return out.toByteArray();
  }

  static Marker read(ByteReader in) {
    return switch (in.u8()) {
      case 'B' -> new Start(in.varint(), in.varint(), SchemaCodec.read(in), in.varint());
      case 'C' ->
          new Start(in.varint(), in.varint(), SchemaCodec.read(in), in.varint(), Lineage.read(in));
      case 'K' -> new Stop(in.varint(), in.varint(), in.bool());
      case 'L' -> new Low(in.varint());
      case 'H' -> new High(in.varint());
      case 'S' -> new Sync();
      default -> throw new MalformedBytesException("unknown marker");
    };
  }
}
