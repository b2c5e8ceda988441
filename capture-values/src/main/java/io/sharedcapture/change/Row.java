package io.sharedcapture.change;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.records.RecordShape;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row's values, exactly as the source stored them. A row is immutable and safe to share between
 * threads. Only the library implements this interface.
 *
 * <p>Columns are named in any letter case. A getter returns null for SQL NULL and for nothing else.
 * It throws {@link CaptureException} with {@code INVALID_ARGUMENT} if there is no such column or
 * the column's type does not suit the getter, and with {@code VALUE_UNREPRESENTABLE} if this
 * particular value has no exact form in the getter's type. No getter rounds, cuts or substitutes.
 *
 * <p>Two rows are equal if they have the same columns and identical stored values, whether they
 * come from a load or from the binlog. That includes the types within JSON, which its text does not
 * show. {@code toString} shows no values, so that they stay out of logs; print {@link #toMap} to
 * see them. Values are decoded when asked for, from the piece of the log that the row came in: to
 * keep a few rows for long, keep their {@link #toMap}.
 */
public interface Row {
  /** Returns the definition under which the row was written. */
  TableSchema schema();

  /** Returns whether the column is SQL NULL. A JSON {@code null} and a zero date are not. */
  boolean isNull(String column);

  /**
   * Returns the column's value in the Java type that holds it exactly.
   *
   * <ul>
   *   <li>{@code Integer}: TINYINT, SMALLINT, MEDIUMINT, signed INT and YEAR
   *   <li>{@code Long}: INT UNSIGNED, signed BIGINT, and BIT of up to 63 bits
   *   <li>{@code BigInteger}: BIGINT UNSIGNED and BIT(64)
   *   <li>{@code BigDecimal}, {@code Float}, {@code Double}: DECIMAL, FLOAT, DOUBLE
   *   <li>{@code LocalDate}, {@code LocalDateTime}, {@code Instant}: DATE, DATETIME, TIMESTAMP; but
   *       {@link InvalidDate} for a value that no calendar has
   *   <li>{@code Duration}: TIME
   *   <li>{@code String}: text and JSON; but {@link RawText} for bytes that are no characters
   *   <li>{@code byte[]}: BINARY, VARBINARY and BLOB
   *   <li>{@link EnumValue}, {@link SetValue}, {@link Geometry}, {@code float[]}: ENUM, SET, the
   *       spatial types, VECTOR
   * </ul>
   */
  @Nullable Object get(String column);

  /** Returns what {@link #get(String)} does, by the column's place in the schema, from 0. */
  @Nullable Object get(int index);

  /** Reads an integer, BIT or YEAR column: false for 0, and true for any other number. */
  @Nullable Boolean getBoolean(String column);

  /** Reads what {@link #getBigInteger} reads, if the value fits. */
  @Nullable Integer getInt(String column);

  /** Reads what {@link #getBigInteger} reads, if the value fits. */
  @Nullable Long getLong(String column);

  /** Reads an integer, BIT or YEAR column, a whole DECIMAL, an ENUM's number or a SET's bits. */
  @Nullable BigInteger getBigInteger(String column);

  /** Reads a DECIMAL column, with the column's scale, or what {@link #getBigInteger} reads. */
  @Nullable BigDecimal getBigDecimal(String column);

  /** Reads a FLOAT column. */
  @Nullable Float getFloat(String column);

  /** Reads a DOUBLE or FLOAT column. */
  @Nullable Double getDouble(String column);

  /**
   * Reads text, JSON as the server prints it, an ENUM's label, or a SET's labels with commas
   * between. Numbers come as digits, a FLOAT as Java prints it, and dates and times in MySQL's
   * notation: zero dates too, and TIMESTAMP in UTC. Binary, spatial and VECTOR columns have no
   * text.
   */
  @Nullable String getString(String column);

  /**
   * Returns a copy of the stored bytes of a binary, text, ENUM, SET, BIT, spatial or VECTOR column,
   * or a JSON column's text in UTF-8. Text is in the column's own character set.
   */
  byte @Nullable [] getBytes(String column);

  /** Reads a DATE column, if the value is not an {@link InvalidDate}. */
  @Nullable LocalDate getLocalDate(String column);

  /** Reads a DATETIME column, if the value is not an {@link InvalidDate}. */
  @Nullable LocalDateTime getLocalDateTime(String column);

  /** Reads a TIMESTAMP column, if the value is not the zero timestamp. */
  @Nullable Instant getInstant(String column);

  /** Reads a TIME column, which may be negative or longer than a day. */
  @Nullable Duration getDuration(String column);

  /** Reads an ENUM column. */
  @Nullable EnumValue getEnum(String column);

  /** Reads a SET column. */
  @Nullable SetValue getSet(String column);

  /** Reads a spatial column. */
  @Nullable Geometry getGeometry(String column);

  /** Reads a VECTOR column. */
  float @Nullable [] getVector(String column);

  /**
   * Returns the values of the key's columns, in the key's order, fit to be the key of a map. They
   * are those of {@link #get(String)}, except that bytes come as a read-only {@code ByteBuffer}.
   * Keys are equal if their values are identical, whatever the collation thinks of them.
   */
  List<Object> key();

  /** Returns a new map of every column's name and {@linkplain #get(String) value}, in order. */
  Map<String, @Nullable Object> toMap();

  /**
   * Returns the row as a record. Each component takes the column of its name, in any letter case
   * and with any underscores, so {@code createdAt} takes {@code created_at}. Other columns are left
   * out.
   *
   * <p>A component may have the type of any getter, or be a primitive, an enum, a {@code UUID}, a
   * {@code LocalTime}, an {@code OffsetDateTime}, a {@code Year}, a {@code Set} of strings or
   * enums, or an {@code Optional} of one of those.
   *
   * @throws CaptureException as a getter does, naming the component and the column. NULL does not
   *     fit a primitive, and only 0 and 1 fit a boolean
   */
  default <T extends Record> T as(Class<T> type) {
    return RecordShape.read(this, type);
  }
}
