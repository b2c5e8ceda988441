package io.sharedcapture.store.internal.frame;

import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.row.SchemaCodec;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The content of a SCHEMA frame.
 *
 * @param table the whole table, which the reader needs to follow the binlog
 * @param columns the stream's choice of columns, or none for all
 * @param origins after an ALTER, each kept column's new name mapped to its old one
 * @param lineage the tables that the reader watches for cascades into this one
 * @param shadows the definitions of tables that may be renamed into this one's place
 */
public record SchemaSeal(
    Cause cause,
    TableSchema table,
    List<String> columns,
    Map<String, String> origins,
    Lineage lineage,
    List<TableSchema> shadows) {

  /** Comes first if there is a lineage, so that a process which would overlook that stops. */
  private static final String WATCHING = "WATCHING";

  public SchemaSeal(
      Cause cause, TableSchema table, List<String> columns, Map<String, String> origins) {
    this(cause, table, columns, origins, Lineage.NONE);
  }

  public SchemaSeal(
      Cause cause,
      TableSchema table,
      List<String> columns,
      Map<String, String> origins,
      Lineage lineage) {
    this(cause, table, columns, origins, lineage, List.of());
  }

  /** Why the frame was written. */
  public enum Cause {
    /** A subscription starts. For the stream's other subscriptions, no row looks different. */
    SEALED,
    ALTERED,
    TRUNCATED,
    DROPPED,
    /**
     * The table has another definition than this last one, and no rows follow until that is known.
     */
    UNKNOWN
  }

  /** Returns the schema of the stream's rows. */
  public TableSchema selected() {
    return Schemas.select(table, columns);
  }

  /** Returns a seal that says the same of the table, and tells a consumer of no event. */
  public SchemaSeal restated() {
    boolean known = cause != Cause.DROPPED && cause != Cause.UNKNOWN;
    return new SchemaSeal(
        known ? Cause.SEALED : Cause.UNKNOWN, table, columns, Map.of(), lineage, shadows);
  }

  public ByteWriter write() {
    ByteWriter out = new ByteWriter();
    if (!lineage.isEmpty()) {
      ByteWriter watched = new ByteWriter();
      lineage.write(watched);
      out.text(WATCHING).blob(watched.toByteArray());
    }
    SchemaCodec.write(table, out.text(cause.name()));
    writeOrigins(origins, out.list(columns, out::text));
    return shadows.isEmpty() ? out : out.list(shadows, shadow -> SchemaCodec.write(shadow, out));
  }

  static void writeOrigins(Map<String, String> origins, ByteWriter out) {
    out.list(
        new TreeMap<>(origins).entrySet(),
        entry -> out.text(entry.getKey()).text(entry.getValue()));
  }

  static Map<String, String> readOrigins(ByteReader in) {
    Map<String, String> origins = new TreeMap<>();
    for (int left = in.count(); left > 0; left--) {
      origins.put(in.text(), in.text());
    }
    return Map.copyOf(origins);
  }

  /** Reads no further than the cause. */
  public static Cause readCause(ByteReader in) {
    passLineage(in);
    return in.constant(Cause.class);
  }

  /** Returns the bytes of the lineage, or null. */
  private static @Nullable ByteReader passLineage(ByteReader in) {
    if (!new ByteReader(in.array(), in.offset(), in.limit()).text().equals(WATCHING)) {
      return null;
    }
    in.text();
    int start = in.skip(in.count());
    return new ByteReader(in.array(), start, in.offset());
  }

  public static SchemaSeal read(ByteReader in) {
    ByteReader watched = passLineage(in);
    Cause cause = in.constant(Cause.class);
    TableSchema table = SchemaCodec.read(in);
    List<String> columns = in.list(in::text);
    return new SchemaSeal(
        cause,
        table,
        columns,
        readOrigins(in),
        watched == null ? Lineage.NONE : Lineage.read(watched),
        in.remaining() == 0 ? List.of() : in.list(() -> SchemaCodec.read(in)));
  }
}
