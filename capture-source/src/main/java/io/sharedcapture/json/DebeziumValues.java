package io.sharedcapture.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.sharedcapture.change.Geometry;
import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Column values in the forms that Debezium gives them by default. */
final class DebeziumValues {
  /** DATETIME has milliseconds up to this many digits, and microseconds beyond. */
  static final int MILLIS_DIGITS = 3;

  private static final int POINT_BYTES = 21;

  private DebeziumValues() {}

  /**
   * Writes some columns of a row. Debezium's snapshot prints a few types unlike its binlog reader.
   */
  static void row(JsonGenerator json, @Nullable Row row, List<Column> columns, boolean loaded)
      throws IOException {
    if (row == null) {
      json.writeNull();
      return;
    }
    json.writeStartObject();
    for (Column column : columns) {
      json.writeFieldName(column.name());
      Object value = row.get(column.name());
      value(json, column, value instanceof InvalidDate ? standIn(column) : value, loaded);
    }
    json.writeEndObject();
  }

  /** Returns what keeps a value from being written exactly, or null. */
  static @Nullable String whyInexact(Row row, int index) {
    ColumnType type = row.schema().columns().get(index).type();
    if (type.isBinary() || type == ColumnType.JSON) {
      return null;
    }
    Object value = row.get(index);
    if (value instanceof InvalidDate) {
      return "is a zero or invalid date";
    } else if (value instanceof RawText) {
      return "has bytes that stand for no Unicode character";
    }
    return type == ColumnType.BIGINT
            && value instanceof BigInteger big
            && big.bitLength() == Long.SIZE
        ? "is too large for a signed 64-bit number"
        : null;
  }

  static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  /** A FLOAT that declares its digits is a double to Debezium. */
  static boolean isDouble(Column column) {
    return column.type() == ColumnType.DOUBLE || column.length() > 0;
  }

  static boolean isPoint(Column column) {
    return "point".equals(column.geometryType());
  }

  private static @Nullable Object standIn(Column column) {
    if (column.nullable()) {
      return null;
    }
    return switch (column.type()) {
      case DATE -> LocalDate.EPOCH;
      case DATETIME -> LocalDate.EPOCH.atStartOfDay();
      default -> Instant.EPOCH;
    };
  }

  private static void value(
      JsonGenerator json, Column column, @Nullable Object value, boolean loaded)
      throws IOException {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR ->
          json.writeNumber(((Number) value).longValue());
      case DECIMAL -> json.writeBinary(((BigDecimal) value).unscaledValue().toByteArray());
      case FLOAT, DOUBLE -> {
        if (isDouble(column)) {
          json.writeNumber(((Number) value).doubleValue());
        } else {
          json.writeNumber((Float) value);
        }
      }
      case BIT -> bits(json, column, ((Number) value).longValue());
      case DATE -> json.writeNumber(((LocalDate) value).toEpochDay());
      case TIME -> json.writeNumber(((Duration) value).toNanos() / 1000);
      case DATETIME -> {
        Instant time = ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
        json.writeNumber(column.scale() <= MILLIS_DIGITS ? time.toEpochMilli() : micros(time));
      }
      case TIMESTAMP -> json.writeString(timestamp((Instant) value, column.scale(), loaded));
      case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB ->
          json.writeBinary((byte[]) value);
      case GEOMETRY -> geometry(json, column, (Geometry) value);
      case VECTOR -> JsonText.floats(json, (float[]) value);
      case JSON -> json.writeString(loaded ? text(value) : compact(text(value)));
      case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, ENUM, SET ->
          json.writeString(text(value));
    }
  }

  private static String text(Object value) {
    return value instanceof RawText raw ? new String(raw.bytes(), UTF_8) : value.toString();
  }

  private static void bits(JsonGenerator json, Column column, long bits) throws IOException {
    if (column.length() == 1) {
      json.writeBoolean(bits != 0);
    } else {
      byte[] all =
          ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(bits).array();
      json.writeBinary(all, 0, (column.length() + 7) / 8);
    }
  }

  private static String timestamp(Instant time, int digits, boolean loaded) {
    if (loaded) {
      return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(time.atOffset(ZoneOffset.UTC));
    }
    return new DateTimeFormatterBuilder()
        .appendInstant(digits)
        .toFormatter(Locale.ROOT)
        .format(time);
  }

  private static void geometry(JsonGenerator json, Column column, Geometry shape)
      throws IOException {
    json.writeStartObject();
    byte[] wkb = shape.wkb();
    if (isPoint(column) && wkb.length == POINT_BYTES) {
      ByteBuffer point =
          ByteBuffer.wrap(wkb).order(wkb[0] == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      json.writeNumberField("x", point.getDouble(POINT_BYTES - 2 * Double.BYTES));
      json.writeNumberField("y", point.getDouble(POINT_BYTES - Double.BYTES));
    }
    json.writeBinaryField("wkb", wkb);
    if (shape.srid() == 0) {
      json.writeNullField("srid");
    } else {
      json.writeNumberField("srid", shape.srid());
    }
    if (!isPoint(column)) {
      json.writeNullField("extensions");
    }
    json.writeEndObject();
  }

  /** Takes out the spaces that the server prints between a document's parts. */
  private static String compact(String document) {
    StringBuilder compact = new StringBuilder(document.length());
    boolean inString = false;
    boolean escaped = false;
    for (int i = 0; i < document.length(); i++) {
      char next = document.charAt(i);
      inString ^= next == '"' && !escaped;
      escaped = next == '\\' && !escaped;
      if (inString || next != ' ') {
        compact.append(next);
      }
    }
    return compact.toString();
  }
}
