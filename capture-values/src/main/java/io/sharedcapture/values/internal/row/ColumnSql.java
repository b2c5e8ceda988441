package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import java.util.HexFormat;
import java.util.Locale;
import java.util.stream.Collectors;

/** Writes columns as DDL, for a connection with {@code SessionSettings.EXACT}. */
public final class ColumnSql {
  private ColumnSql() {}

  /** Returns the column's quoted name and whole definition, without AUTO_INCREMENT or ON UPDATE. */
  public static String definition(Column column) {
    StringBuilder sql =
        new StringBuilder(TableName.quote(column.name())).append(' ').append(type(column));
    String collation = column.collation();
    if (collation != null) {
      sql.append(" CHARACTER SET ")
          .append(MySqlCharset.of(column).sqlName())
          .append(" COLLATE ")
          .append(TableName.quote(collation));
    }
    Column.Generation generation = column.generation();
    if (generation != null) {
      sql.append(" GENERATED ALWAYS AS (")
          .append(generation.expression())
          .append(generation.stored() ? ") STORED" : ") VIRTUAL");
    }
    sql.append(column.nullable() ? " NULL" : " NOT NULL");
    if (column.srid() != null) {
      sql.append(" SRID ").append(column.srid());
    }
    ColumnDefault value = column.defaultValue();
    if (value != null) {
      sql.append(" DEFAULT ").append(defaultValue(column, value));
    }
    return sql.append(column.invisible() ? " INVISIBLE" : "").toString();
  }

  /** Returns the type with its arguments, such as {@code decimal(8,2) unsigned}. */
  public static String type(Column column) {
    String arguments =
        switch (column.type()) {
          case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT ->
              column.displayWidth() == 0 ? "" : "(" + column.displayWidth() + ")";
          case DECIMAL, FLOAT, DOUBLE ->
              column.length() == 0 ? "" : "(" + column.length() + "," + column.scale() + ")";
          case BIT, CHAR, VARCHAR, BINARY, VARBINARY, VECTOR -> "(" + column.length() + ")";
          case TIME, DATETIME, TIMESTAMP -> column.scale() == 0 ? "" : "(" + column.scale() + ")";
          case ENUM, SET ->
              column.labels().stream()
                  .map(
                      label ->
                          Labels.isRaw(label) ? "x'" + Labels.hex(label) + "'" : literal(label))
                  .collect(Collectors.joining(",", "(", ")"));
          default -> "";
        };
    String shape = column.geometryType();
    return (shape != null ? shape : column.type().name().toLowerCase(Locale.ROOT))
        + arguments
        + (column.unsigned() ? " unsigned" : "")
        + (column.zerofill() ? " zerofill" : "");
  }

  private static String defaultValue(Column column, ColumnDefault value) {
    return switch (value.kind()) {
      // A BIT column would take the bytes of quoted digits.
      case LITERAL ->
          column.type() == ColumnType.BIT && value.text().matches("[0-9]+")
              ? value.text()
              : literal(value.text());
      case BYTES -> "x'" + HexFormat.of().formatHex(HexFormat.of().parseHex(value.text())) + "'";
      case NOW -> "CURRENT_TIMESTAMP(" + column.scale() + ")";
      case EXPRESSION -> "(" + value.text() + ")";
    };
  }

  private static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'";
  }
}
