package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.schema.Column;
import io.sharedcapture.values.internal.row.Capacity;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's type, spelled as {@code format_type} does.
 *
 * @param name without its arguments
 * @param size the length, the digits of a number or those of a second's fraction; or {@link #ANY}
 * @param scale a number's digits after the point
 */
public record PostgresType(String name, int size, int scale) {
  private static final int ANY = -1;
  private static final Pattern ARGUMENTS = Pattern.compile("\\((\\d+)(?:,(-?\\d+))?\\)");
  private static final List<String> INTEGERS = List.of("smallint", "integer", "bigint");
  private static final String NUMERIC = "numeric";
  private static final String REAL = "real";
  private static final String DOUBLE = "double precision";
  private static final String VARCHAR = "character varying";
  private static final String TEXT = "text";
  private static final String BIT = "bit";
  private static final String DATE = "date";
  private static final String TIMESTAMP = "timestamp without time zone";
  private static final String TIMESTAMPTZ = "timestamp with time zone";
  private static final String INTERVAL = "interval";
  private static final String JSONB = "jsonb";

  /** Returns the natural type that holds all of a column's values. */
  static PostgresType of(Column column) {
    return switch (column.type()) {
      case TINYINT, YEAR -> plain("smallint");
      case SMALLINT -> plain(column.unsigned() ? "integer" : "smallint");
      case MEDIUMINT -> plain("integer");
      case INT -> plain(column.unsigned() ? "bigint" : "integer");
      case BIGINT -> column.unsigned() ? new PostgresType(NUMERIC, 20, 0) : plain("bigint");
      case DECIMAL -> new PostgresType(NUMERIC, column.length(), column.scale());
      case FLOAT -> plain(REAL);
      case DOUBLE -> plain(DOUBLE);
      case BIT -> new PostgresType(BIT, column.length(), 0);
      case DATE -> plain(DATE);
      case TIME -> new PostgresType(INTERVAL, column.scale(), 0);
      case DATETIME -> new PostgresType(TIMESTAMP, column.scale(), 0);
      case TIMESTAMP -> new PostgresType(TIMESTAMPTZ, column.scale(), 0);
      case CHAR, VARCHAR -> new PostgresType(VARCHAR, Math.max(1, column.length()), 0);
      case TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT, ENUM -> plain(TEXT);
      case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB, GEOMETRY -> plain("bytea");
      case SET -> plain("text[]");
      case JSON -> plain(JSONB);
      case VECTOR -> plain("real[]");
    };
  }

  static PostgresType parse(String formatted) {
    Matcher arguments = ARGUMENTS.matcher(formatted);
    if (!arguments.find()) {
      return plain(formatted);
    }
    return new PostgresType(
        formatted.substring(0, arguments.start()) + formatted.substring(arguments.end()),
        Integer.parseInt(arguments.group(1)),
        arguments.group(2) == null ? 0 : Integer.parseInt(arguments.group(2)));
  }

  /** Returns whether it keeps every value of a column unchanged. */
  boolean holds(Column column) {
    PostgresType needed = of(column);
    if (INTEGERS.contains(needed.name) && INTEGERS.contains(name)) {
      return INTEGERS.indexOf(name) >= INTEGERS.indexOf(needed.name);
    }
    return switch (name) {
      case NUMERIC ->
          Capacity.isExactNumber(column.type())
              && (size == ANY
                  || (scale >= column.scale()
                      && size - scale >= Capacity.greatest(column).precision() - column.scale()));
      case TEXT -> needed.isText();
      case VARCHAR ->
          needed.isText() && (size == ANY || (needed.size != ANY && size >= needed.size));
      case DOUBLE -> needed.name.equals(REAL) || needed.equals(this);
      case "json" -> needed.name.equals(JSONB);
      case "bit varying" -> needed.name.equals(BIT) && (size == ANY || size >= needed.size);
      case TIMESTAMP, TIMESTAMPTZ, INTERVAL ->
          needed.name.equals(name) && (size == ANY || size >= needed.size);
      default -> needed.equals(this);
    };
  }

  /**
   * Returns SQL that reads text as this type. It leaves the arguments out, by which a cast would
   * cut and round.
   */
  public String cast(String text) {
    return "CAST(" + text + " AS " + (name.equals(BIT) ? "\"bit\"" : name) + ")";
  }

  /** Returns SQL for text that is the same for two values exactly if they are. */
  public String printed(String value) {
    return switch (name) {
      case NUMERIC -> "CAST(trim_scale(" + value + ") AS text)";
      case "json" -> "CAST(CAST(" + value + " AS jsonb) AS text)";
      default -> "CAST(" + value + " AS text)";
    };
  }

  /** Returns SQL for a value's text in a form that no setting of the session bears on. */
  String readable(String value) {
    String plain =
        switch (name) {
          case TIMESTAMPTZ -> value + " AT TIME ZONE 'UTC'";
          case INTERVAL -> "extract(epoch FROM " + value + ")";
          case "bytea" -> "encode(" + value + ", 'hex')";
          case "text[]" -> "array_to_string(" + value + ", ',')";
          default -> value;
        };
    return "CAST(" + plain + " AS text)";
  }

  /**
   * Returns the clause by which ALTER COLUMN converts as MySQL does, or nothing if none is needed.
   */
  String conversion(String column, PostgresType from, ZoneOffset zone) {
    boolean moments = isMoment() && from.isMoment();
    if (moments && name.equals(TIMESTAMPTZ) != from.name.equals(TIMESTAMPTZ)) {
      String value = from.name.equals(DATE) ? "CAST(" + column + " AS timestamp)" : column;
      return " USING %s AT TIME ZONE INTERVAL '%d seconds'"
          .formatted(value, zone.getTotalSeconds());
    } else if (name.equals(BIT) && from.name.startsWith(BIT)) {
      return " USING " + cast("lpad(CAST(" + column + " AS text), " + size + ", '0')");
    }
    boolean assigns =
        moments || isText() || name.equals(from.name) || (isNumber() && from.isNumber());
    return assigns ? "" : " USING " + cast("CAST(" + column + " AS text)");
  }

  /** Returns the text of some value, for rows that wait for a load. */
  String blank() {
    return switch (name) {
      case DATE, TIMESTAMP, TIMESTAMPTZ -> "-infinity";
      case JSONB -> "null";
      case BIT -> "0".repeat(size);
      case INTERVAL -> "00:00";
      default -> isNumber() ? "0" : name.endsWith("[]") ? "{}" : "";
    };
  }

  boolean isMoment() {
    return name.equals(DATE) || name.equals(TIMESTAMP) || name.equals(TIMESTAMPTZ);
  }

  @Override
  public String toString() {
    if (size == ANY) {
      return name;
    }
    String arguments = "(" + size + (name.equals(NUMERIC) ? "," + scale : "") + ")";
    return name.startsWith("time") ? name.replaceFirst(" ", arguments + " ") : name + arguments;
  }

  private boolean isText() {
    return name.equals(TEXT) || name.equals(VARCHAR);
  }

  private boolean isNumber() {
    return INTEGERS.contains(name)
        || name.equals(NUMERIC)
        || name.equals(REAL)
        || name.equals(DOUBLE);
  }

  private static PostgresType plain(String name) {
    return new PostgresType(name, ANY, 0);
  }
}
