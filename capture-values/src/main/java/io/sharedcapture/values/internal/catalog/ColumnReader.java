package io.sharedcapture.values.internal.catalog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.row.Labels;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a column of its row in {@code information_schema.COLUMNS}. That view prints characters
 * beyond U+FFFF as {@code ?}, cuts bytes at the first zero, rounds floats, and gives a TIMESTAMP in
 * the zone of whoever created it. Labels and defaults in doubt are taken from the table itself.
 */
record ColumnReader(Connection connection, TableName table, Catalog.ColumnRow row) {
  private static final Set<String> SPATIAL =
      Set.of(
          "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geomcollection",
          "geometrycollection");
  private static final Set<Integer> TABLE_GONE_OR_DENIED = Set.of(1049, 1054, 1142, 1143, 1146);

  Column read() throws SQLException {
    ColumnType type = type();
    String declared = row.columnType();
    String attributes = declared.substring(declared.lastIndexOf(')') + 1);
    String srid = row.srid();
    Column.Builder column =
        Column.builder(row.name(), type)
            .nullable(row.nullable())
            .collation(row.collation())
            .unsigned(attributes.contains("unsigned"))
            .zerofill(attributes.contains("zerofill"))
            .geometryType(row.dataType())
            .srid(srid == null ? null : Long.valueOf(srid))
            .autoIncrement(row.extra().contains("auto_increment"))
            .invisible(row.extra().contains("INVISIBLE"));
    MySqlCharset charset = charset();
    boolean hasRawLabel = false;
    if (type == ColumnType.ENUM || type == ColumnType.SET) {
      List<String> labels = labels(type, charset);
      column.labels(labels).collation(Objects.requireNonNullElse(row.collation(), "binary"));
      hasRawLabel = labels.stream().anyMatch(Labels::isRaw);
    } else if (declared.contains("(")) {
      String[] arguments =
          declared.substring(declared.indexOf('(') + 1, declared.indexOf(')')).split(",", -1);
      int first = Integer.parseInt(arguments[0]);
      switch (type) {
        case TIME, DATETIME, TIMESTAMP -> column.scale(first);
        default ->
            column
                .displayWidth(first)
                .length(first)
                .scale(arguments.length > 1 ? Integer.parseInt(arguments[1]) : 0);
      }
    }
    if (!row.generation().isEmpty()) {
      column.generation(
          new Column.Generation(
              CatalogText.expression(row.generation()), row.extra().contains("STORED")));
    }
    return column.defaultValue(defaultValue(type, charset, hasRawLabel)).build();
  }

  private ColumnType type() {
    if (SPATIAL.contains(row.dataType())) {
      return ColumnType.GEOMETRY;
    }
    return Arrays.stream(ColumnType.values())
        .filter(type -> type.name().equalsIgnoreCase(row.dataType()))
        .findFirst()
        .orElseThrow(
            () ->
                unsupported(
                    "has the type " + row.dataType() + ", which this version does not know"));
  }

  private MySqlCharset charset() {
    String collation = row.collation();
    return collation == null
        ? MySqlCharset.BINARY
        : MySqlCharset.ofCollation(collation)
            .orElseThrow(
                () ->
                    unsupported(
                        "has the collation " + collation + ", which this version does not know"));
  }

  private List<String> labels(ColumnType type, MySqlCharset charset) throws SQLException {
    List<String> printed = CatalogText.labels(row.columnType());
    // Nothing shows that a label was cut at its first invalid byte, so all are asked for.
    // A recursive table takes its types from its first parts, so it turns numbers into labels.
    // MySQL 8.0 keeps the ENUM or SET only if it follows a NULL.
    String sql =
        """
        WITH RECURSIVE labels (n, label) AS (
          SELECT 0, NULL
          UNION ALL SELECT 0, %s FROM %s WHERE FALSE
          UNION ALL SELECT n + 1, %s FROM labels WHERE n < %s)
        SELECT /*+ SET_VAR(cte_max_recursion_depth = 70000) */ CAST(label AS BINARY)
        FROM labels WHERE n > 0 ORDER BY n LIMIT 70000"""
            .formatted(
                TableName.quote(row.name()),
                table.quoted(),
                type == ColumnType.ENUM ? "n + 1" : "1 << n",
                printed.size());
    List<String> labels =
        probe(connection, table, sql).stream().map(label -> Labels.of(label, charset)).toList();
    if (charset != MySqlCharset.BINARY
        && Stream.concat(printed.stream(), labels.stream()).noneMatch(ColumnReader::isInDoubt)) {
      return printed;
    }
    for (int i = 0; i < printed.size(); i++) {
      if (labels.size() != printed.size()
          || !(isInDoubt(printed.get(i))
              || Labels.isRaw(labels.get(i))
              || printed.get(i).equals(labels.get(i)))) {
        throw unsupported("has a label that the server does not report exactly");
      }
    }
    return labels;
  }

  private @Nullable ColumnDefault defaultValue(
      ColumnType type, MySqlCharset charset, boolean hasRawLabel) throws SQLException {
    String text = row.defaultText();
    if (text == null) {
      return null;
    }
    if (text.startsWith("CURRENT_TIMESTAMP")
        && (type == ColumnType.DATETIME || type == ColumnType.TIMESTAMP)) {
      return ColumnDefault.now();
    }
    if (row.extra().contains("DEFAULT_GENERATED")) {
      return ColumnDefault.expression(CatalogText.expression(text));
    }
    if (type == ColumnType.BIT) {
      return ColumnDefault.literal(
          new BigInteger(text.substring(2, text.length() - 1), 2).toString());
    }
    if ((type == ColumnType.FLOAT || type == ColumnType.DOUBLE) && !text.matches("[0.]+")) {
      String exact = new String(storedDefault("CAST(%s AS DOUBLE)"), US_ASCII);
      boolean same =
          type == ColumnType.FLOAT
              ? Float.parseFloat(text) == Float.parseFloat(exact)
              : Double.parseDouble(text) == Double.parseDouble(exact);
      return ColumnDefault.literal(same ? text : exact);
    }
    if (type == ColumnType.TIMESTAMP && !text.startsWith("0000")) {
      long seconds =
          new BigDecimal(new String(storedDefault("UNIX_TIMESTAMP(%s)"), US_ASCII)).longValue();
      String utc =
          DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(
              LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC));
      return ColumnDefault.literal(utc.replace('T', ' ') + text.substring(utc.length()));
    }
    if (type.isBinary()
        || hasRawLabel
        || (type.hasCharset() && (charset == MySqlCharset.BINARY || isInDoubt(text)))) {
      byte[] bytes = storedDefault("%s");
      String exact = type.isBinary() ? null : charset.decode(bytes, 0, bytes.length);
      return exact != null
          ? ColumnDefault.literal(exact)
          : ColumnDefault.bytes(HexFormat.of().formatHex(bytes));
    }
    return ColumnDefault.literal(text);
  }

  /** The derived table supplies a row, without which a NOT NULL column's default reads as NULL. */
  private byte[] storedDefault(String wrapper) throws SQLException {
    String name = TableName.quote(row.name());
    List<byte[]> values =
        probe(
            connection,
            table,
            "SELECT CAST("
                + wrapper.replace("%s", "DEFAULT(" + name + ")")
                + " AS BINARY) FROM (SELECT t."
                + name
                + " FROM (SELECT 1) one LEFT JOIN "
                + table.quoted()
                + " t ON FALSE LIMIT 1) defaults");
    if (values.isEmpty()) {
      throw unsupported("has a default that the server does not report exactly");
    }
    return values.get(0);
  }

  /** Queries the table itself, and returns the values of the first column, apart from NULL. */
  static List<byte[]> probe(Connection connection, TableName table, String sql)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet result = statement.executeQuery(sql)) {
        List<byte[]> values = new ArrayList<>();
        while (result.next()) {
          byte[] value = result.getBytes(1);
          if (value != null) {
            values.add(value);
          }
        }
        return values;
      }
    } catch (SQLException e) {
      if (TABLE_GONE_OR_DENIED.contains(e.getErrorCode())) {
        throw Definitions.hiddenColumns(table);
      }
      throw e;
    }
  }

  private static boolean isInDoubt(String printed) {
    return printed.chars().anyMatch(unit -> unit == '?' || unit == 0xFFFD);
  }

  private CaptureException unsupported(String fault) {
    return Definitions.unsupported(
        "Column " + row.name() + " of " + table + " " + fault + ".",
        "Change the column, or try a newer version of the library.");
  }
}
