package io.sharedcapture.values.internal.catalog;

import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.SchemaCodec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tables whose changes can cascade into one table unlogged, with that table itself: all that
 * the reader must know to notice such a cascade. It is empty if nothing can.
 */
public record Lineage(List<Table> tables) {
  public static final Lineage NONE = new Lineage(List.of());

  /** How well a table's keys are known. */
  public enum Keys {
    EXACT,
    /** It has no others, but may lack some of these. */
    AT_MOST,
    /**
     * It has no others, and the server may have stopped running these though it still shows them.
     */
    LAPSED,
    /** Any table may be its parent. */
    UNKNOWN
  }

  /**
   * One of the tables.
   *
   * @param schema its definition, if it is a parent and that is known
   * @param cascades its foreign keys that can change it
   * @param doubt a sentence on why its keys or its definition are not known, or else empty
   */
  public record Table(
      TableName name,
      @Nullable TableSchema schema,
      List<ForeignKey> cascades,
      Keys keys,
      String doubt) {

    public static Table of(Definition.Found found) {
      return new Table(found.schema().name(), found.schema(), found.cascades(), Keys.EXACT, "");
    }

    public static Table unknown(TableName name, String doubt) {
      return new Table(name, null, List.of(), Keys.UNKNOWN, doubt);
    }

    public static Table withoutKeys(TableName name) {
      return new Table(name, null, List.of(), Keys.EXACT, "");
    }

    public Table withSchema(@Nullable TableSchema definition) {
      return new Table(name, definition, cascades, keys, doubt);
    }

    public Table withCascades(List<ForeignKey> others) {
      return new Table(name, schema, others, keys, doubt);
    }

    /** Returns this with keys that are known no better than stated. */
    public Table doubted(Keys atBest, String why) {
      return keys.compareTo(atBest) > 0 ? this : new Table(name, schema, cascades, atBest, why);
    }
  }

  public boolean isEmpty() {
    return tables.isEmpty();
  }

  public void write(ByteWriter out) {
    out.list(
        tables,
        table -> {
          TableSchema schema = table.schema();
          SchemaCodec.write(table.name(), out);
          out.bool(schema != null);
          if (schema != null) {
            SchemaCodec.write(schema, out);
          }
          out.list(table.cascades(), key -> SchemaCodec.write(key, out));
          out.text(table.keys().name()).text(table.doubt());
        });
  }

  public static Lineage read(ByteReader in) {
    return new Lineage(
        in.list(
            () ->
                new Table(
                    SchemaCodec.readName(in),
                    in.bool() ? SchemaCodec.read(in) : null,
                    in.list(() -> SchemaCodec.readForeignKey(in)),
                    in.constant(Keys.class),
                    in.text())));
  }
}
