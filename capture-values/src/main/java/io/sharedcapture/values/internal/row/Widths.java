package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;

/** How much room a column's values take in a row image. */
final class Widths {
  private Widths() {}

  /** Returns the size of every value, or the negated size of the length that precedes each. */
  static int width(Column column) {
    int fraction = (column.scale() + 1) / 2;
    int labels = column.labels().size();
    return switch (column.type()) {
      case TINYINT, YEAR -> 1;
      case SMALLINT -> 2;
      case MEDIUMINT, DATE -> 3;
      case INT, FLOAT -> 4;
      case BIGINT, DOUBLE -> 8;
      case DECIMAL -> Decimals.size(column.length(), column.scale());
      case BIT -> (column.length() + 7) / 8;
      case TIME -> 3 + fraction;
      case TIMESTAMP -> 4 + fraction;
      case DATETIME -> 5 + fraction;
      case ENUM -> labels < 256 ? 1 : 2;
      case SET -> labels > 32 ? 8 : (labels + 7) / 8;
      case CHAR, VARCHAR, BINARY, VARBINARY -> declaredBytes(column) < 256 ? -1 : -2;
      case TINYTEXT, TINYBLOB -> -1;
      case TEXT, BLOB -> -2;
      case MEDIUMTEXT, MEDIUMBLOB -> -3;
      case LONGTEXT, LONGBLOB, JSON, GEOMETRY, VECTOR -> -4;
    };
  }

  /** Returns the most bytes that a value can have, not counting its length. */
  static long maxBytes(Column column) {
    int width = width(column);
    return switch (column.type()) {
      case CHAR, VARCHAR, BINARY, VARBINARY -> declaredBytes(column);
      case VECTOR -> (long) Float.BYTES * column.length();
      default -> width > 0 ? width : (1L << (-8 * width)) - 1;
    };
  }

  /** Returns whether the column's arguments are within what MySQL allows for its type. */
  static boolean isPossible(Column column) {
    String charset = column.charset();
    int length = column.length();
    int scale = column.scale();
    int labels = column.labels().size();
    boolean charsetFits =
        charset == null
            ? !column.type().hasCharset()
            : MySqlCharset.named(charset)
                .filter(found -> found.sqlName().equals(charset))
                .isPresent();
    return charsetFits
        && switch (column.type()) {
          case DECIMAL -> length >= 1 && length <= 65 && scale <= Math.min(length, 30);
          case BIT -> length >= 1 && length <= 64;
          case TIME, DATETIME, TIMESTAMP -> scale <= 6;
          case ENUM -> labels >= 1 && labels <= 0xFFFF;
          case SET -> labels >= 1 && labels <= 64;
          case CHAR, BINARY -> length <= 255;
          case DATE -> scale == 0;
          default -> true;
        };
  }

  private static int declaredBytes(Column column) {
    return column.length() * MySqlCharset.of(column).maxBytesPerCharacter();
  }
}
