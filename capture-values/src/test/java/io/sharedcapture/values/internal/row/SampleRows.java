package io.sharedcapture.values.internal.row;

import static java.util.Map.entry;

import io.sharedcapture.change.Geometry;
import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A schema with every family of types, and rows of it. */
final class SampleRows {
  static final TableSchema SCHEMA =
      new TableSchema(
          new TableName("shop", "sample"),
          List.of(
              Column.builder("id", ColumnType.BIGINT).unsigned(true).nullable(false).build(),
              Column.builder("code", ColumnType.BINARY)
                  .length(3)
                  .nullable(false)
                  .defaultValue(ColumnDefault.bytes("00"))
                  .build(),
              Column.builder("small", ColumnType.TINYINT)
                  .displayWidth(1)
                  .generation(new Column.Generation("1", true))
                  .invisible(true)
                  .build(),
              Column.builder("price", ColumnType.DECIMAL).length(30).scale(2).build(),
              Column.builder("ratio", ColumnType.DOUBLE).build(),
              Column.builder("flags", ColumnType.BIT).length(12).build(),
              Column.builder("day", ColumnType.DATE).build(),
              Column.builder("local", ColumnType.DATETIME)
                  .scale(3)
                  .defaultValue(ColumnDefault.now())
                  .build(),
              Column.builder("at", ColumnType.TIMESTAMP).scale(6).build(),
              Column.builder("took", ColumnType.TIME).scale(1).build(),
              Column.builder("name", ColumnType.VARCHAR)
                  .length(200)
                  .collation("gb18030_bin")
                  .build(),
              Column.builder("wide", ColumnType.CHAR).length(4).collation("utf32_bin").build(),
              Column.builder("state", ColumnType.ENUM).labels(List.of("new", "🙂")).build(),
              Column.builder("tags", ColumnType.SET).labels(List.of("a", "b", "c")).build(),
              Column.builder("doc", ColumnType.JSON).build(),
              Column.builder("place", ColumnType.GEOMETRY)
                  .geometryType("point")
                  .srid(4326L)
                  .build(),
              Column.builder("vector", ColumnType.VECTOR).length(2).build()),
          new Index(
              Index.PRIMARY,
              true,
              List.of(new Index.Part("code", 0, false), new Index.Part("id", 0, false))),
          List.of(new Index("by_name", true, List.of(new Index.Part("name", 5, true)))),
          "utf8mb4_bin");

  private SampleRows() {}

  static Row row() {
    return with("id", 1);
  }

  static Row with(String column, Object value) {
    Map<String, Object> values =
        new HashMap<>(
            Map.ofEntries(
                entry("id", 1),
                entry("code", new byte[] {7}),
                entry("small", -4),
                entry("price", new BigDecimal("-12.50")),
                entry("ratio", 0.1),
                entry("flags", 0x0A05),
                entry("day", "2024-02-29"),
                entry("local", "2024-02-29 01:02:03.4"),
                entry("at", "2001-02-03 04:05:06"),
                entry("took", "-101:02:03.5"),
                entry("name", "山🙂a"),
                entry("wide", "ж"),
                entry("state", "🙂"),
                entry("tags", "c,a"),
                entry("doc", "{\"a\": [1.10]}"),
                entry("place", new Geometry(4326, new byte[21])),
                entry("vector", new float[] {1, -2})));
    values.put(column, value);
    return RowImages.of(SCHEMA, values);
  }

  /** Returns a copy with up to three bytes changed, and sometimes its end cut off. */
  static byte[] damage(byte[] bytes, Random random) {
    byte[] damaged =
        Arrays.copyOf(
            bytes, random.nextInt(8) == 0 ? 1 + random.nextInt(bytes.length) : bytes.length);
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      damaged[random.nextInt(damaged.length)] =
          (byte) (random.nextBoolean() ? random.nextInt(256) : random.nextInt(17) - 1);
    }
    return damaged;
  }
}
