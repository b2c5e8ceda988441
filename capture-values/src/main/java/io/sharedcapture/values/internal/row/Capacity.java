package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Which values a column's type has room for. */
public final class Capacity {
  private Capacity() {}

  /** Returns whether the type is one of the TEXT and BLOB types. */
  public static boolean isLarge(ColumnType type) {
    return bytes(type) > 0;
  }

  /** Returns the most bytes that the type holds, or 0 if a column's length decides that. */
  public static long bytes(ColumnType type) {
    return switch (type) {
      case TINYTEXT, TINYBLOB -> 0xFF;
      case TEXT, BLOB -> 0xFFFF;
      case MEDIUMTEXT, MEDIUMBLOB -> 0xFF_FFFF;
      case LONGTEXT, LONGBLOB -> 0xFFFF_FFFFL;
      default -> 0;
    };
  }

  /** Returns the most characters or bytes that a string has. */
  public static long size(Column column) {
    return isLarge(column.type()) ? bytes(column.type()) : column.length();
  }

  /** Returns the most bytes that one unit of the column's length takes. */
  public static int unitBytes(Column column) {
    return MySqlCharset.of(column).maxBytesPerCharacter();
  }

  public static ColumnType textHolding(long bytes) {
    return Stream.of(ColumnType.TINYTEXT, ColumnType.TEXT, ColumnType.MEDIUMTEXT)
        .filter(type -> bytes(type) >= bytes)
        .findFirst()
        .orElse(ColumnType.LONGTEXT);
  }

  public static ColumnType blobHolding(long bytes) {
    return Stream.of(ColumnType.TINYBLOB, ColumnType.BLOB, ColumnType.MEDIUMBLOB)
        .filter(type -> bytes(type) >= bytes)
        .findFirst()
        .orElse(ColumnType.LONGBLOB);
  }

  public static boolean isExactNumber(ColumnType type) {
    return type.isInteger() || type == ColumnType.DECIMAL;
  }

  /** Returns the greatest value of an integer or DECIMAL column. */
  public static BigDecimal greatest(Column column) {
    if (column.type() == ColumnType.DECIMAL) {
      return BigDecimal.TEN
          .pow(column.length())
          .subtract(BigDecimal.ONE)
          .movePointLeft(column.scale());
    }
    int bits = 8 * Widths.width(column);
    return BigDecimal.valueOf(2).pow(column.unsigned() ? bits : bits - 1).subtract(BigDecimal.ONE);
  }

  /** Returns whether one integer or DECIMAL column reaches as far as another, both ways. */
  public static boolean holdsRange(Column wide, Column narrow) {
    // No signed integer type ends in all nines, so a type that holds the top holds the bottom.
    return (narrow.unsigned() || !wide.unsigned())
        && greatest(wide).compareTo(greatest(narrow)) >= 0;
  }

  /** Returns whether one string column is long enough for every value of another. */
  public static boolean holdsLength(Column wide, Column narrow) {
    if (!isLarge(wide.type())) {
      return wide.length() >= size(narrow);
    }
    boolean sameBytes =
        Objects.equals(narrow.charset(), wide.charset())
            || ("utf8mb3".equals(narrow.charset()) && "utf8mb4".equals(wide.charset()));
    long mostBytes =
        sameBytes && isLarge(narrow.type()) ? size(narrow) : size(narrow) * unitBytes(wide);
    return wide.type() == ColumnType.LONGTEXT || size(wide) >= mostBytes;
  }

  /** Returns whether an ENUM or SET has another's labels under the same numbers. */
  public static boolean holdsLabels(Column wide, Column narrow) {
    List<String> labels = narrow.labels();
    return wide.labels().size() >= labels.size()
        && wide.labels().subList(0, labels.size()).equals(labels);
  }

  /**
   * Returns whether one column stores every value of another, as the same kind of value. NULL plays
   * no part.
   */
  public static boolean holds(Column wide, Column narrow) {
    ColumnType type = narrow.type();
    if (type == ColumnType.GEOMETRY) {
      return wide.type() == type
          && (wide.srid() == null || wide.srid().equals(narrow.srid()))
          && ("geometry".equals(wide.geometryType())
              || Objects.equals(wide.geometryType(), narrow.geometryType()));
    } else if (Schemas.haveSameEncoding(wide, narrow)) {
      return true;
    } else if (type.isInteger() && wide.type().isInteger()) {
      return holdsRange(wide, narrow);
    } else if ((type.isText() && wide.type().isText())
        || (type.isBinary() && wide.type().isBinary())) {
      return holdsString(wide, narrow);
    }
    return wide.type() == type
        && switch (type) {
          case DECIMAL -> wide.scale() >= narrow.scale() && holdsRange(wide, narrow);
          case TIME, DATETIME, TIMESTAMP -> wide.scale() >= narrow.scale();
          case BIT, VECTOR -> wide.length() >= narrow.length();
          case ENUM, SET -> holdsLabels(wide, narrow);
          default -> false;
        };
  }

  /** CHAR drops trailing spaces, and BINARY adds zeros. */
  private static boolean holdsString(Column wide, Column narrow) {
    boolean toUnicode =
        "utf8mb4".equals(wide.charset())
            && ("utf8mb3".equals(narrow.charset()) || "latin1".equals(narrow.charset()));
    return (toUnicode || Objects.equals(wide.charset(), narrow.charset()))
        && wide.type() != ColumnType.BINARY
        && (wide.type() != ColumnType.CHAR || narrow.type() == ColumnType.CHAR)
        && holdsLength(wide, narrow);
  }
}
