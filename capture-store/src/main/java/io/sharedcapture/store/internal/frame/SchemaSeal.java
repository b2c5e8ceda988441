package io.sharedcapture.store.internal.frame;

import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.SchemaCodec;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The content of a SCHEMA frame.
 *
 * @param table the whole table, which the reader needs to follow the binlog
 * @param columns the stream's choice of columns, or none for all
 * @param origins after an ALTER, each kept column's new name mapped to its old one
 */
public record SchemaSeal(
    Cause cause, TableSchema table, List<String> columns, Map<String, String> origins) {

  /** Why the frame was written. */
  public enum Cause {
    /** A subscription starts. For the stream's other subscriptions, no row looks different. */
    SEALED,
    ALTERED,
    TRUNCATED,
    DROPPED
  }

  /** Returns the schema of the stream's rows. */
  public TableSchema selected() {
    return Schemas.select(table, columns);
  }

  public ByteWriter write() {
    ByteWriter out = new ByteWriter().text(cause.name());
    SchemaCodec.write(table, out);
    return out.list(columns, out::text)
        .list(
            new TreeMap<>(origins).entrySet(),
            entry -> out.text(entry.getKey()).text(entry.getValue()));
  }

  /** Reads no further than the cause. */
  public static Cause readCause(ByteReader in) {
    return in.constant(Cause.class);
  }

  public static SchemaSeal read(ByteReader in) {
    Cause cause = readCause(in);
    TableSchema table = SchemaCodec.read(in);
    List<String> columns = in.list(in::text);
    Map<String, String> origins = new TreeMap<>();
    for (int left = in.count(); left > 0; left--) {
      origins.put(in.text(), in.text());
    }
    return new SchemaSeal(cause, table, columns, Map.copyOf(origins));
  }
}
