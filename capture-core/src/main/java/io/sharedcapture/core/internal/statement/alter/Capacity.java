package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.util.stream.Stream;

/** The sizes of the TEXT and BLOB types. */
final class Capacity {
  private Capacity() {}

  static boolean isLarge(ColumnType type) {
    return bytes(type) > 0;
  }

  /** Returns the most bytes that the type holds, or 0 if a column's length decides that. */
  static long bytes(ColumnType type) {
    return switch (type) {
      case TINYTEXT, TINYBLOB -> 0xFF;
      case TEXT, BLOB -> 0xFFFF;
      case MEDIUMTEXT, MEDIUMBLOB -> 0xFF_FFFF;
      case LONGTEXT, LONGBLOB -> 0xFFFF_FFFFL;
      default -> 0;
    };
  }

  /** Returns the most bytes that one unit of the column's length takes. */
  static int unitBytes(Column column) {
    return MySqlCharset.of(column).maxBytesPerCharacter();
  }

  static ColumnType textHolding(long bytes) {
    return Stream.of(ColumnType.TINYTEXT, ColumnType.TEXT, ColumnType.MEDIUMTEXT)
        .filter(type -> bytes(type) >= bytes)
        .findFirst()
        .orElse(ColumnType.LONGTEXT);
  }

  static ColumnType blobHolding(long bytes) {
    return Stream.of(ColumnType.TINYBLOB, ColumnType.BLOB, ColumnType.MEDIUMBLOB)
        .filter(type -> bytes(type) >= bytes)
        .findFirst()
        .orElse(ColumnType.LONGBLOB);
  }
}
