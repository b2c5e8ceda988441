package io.sharedcapture.change;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import java.util.List;

/** What a column looks like through a {@link Row}. */
final class JavaValues {
  private JavaValues() {}

  /** Returns whether a row gives each of one column's values as an equal object from the other. */
  static boolean areAlike(Column before, Column after) {
    List<String> labels = before.labels();
    return form(before) == form(after)
        && (before.nullable() || !after.nullable())
        && (before.type() != ColumnType.DECIMAL || before.scale() == after.scale())
        && after.labels().size() >= labels.size()
        && after.labels().subList(0, labels.size()).equals(labels);
  }

  /** Returns one type for all those that are read as the same Java class. */
  private static ColumnType form(Column column) {
    ColumnType type = column.type();
    return switch (type) {
      case TINYINT, SMALLINT, MEDIUMINT -> ColumnType.SMALLINT;
      case INT -> column.unsigned() ? ColumnType.INT : ColumnType.SMALLINT;
      case BIGINT -> column.unsigned() ? ColumnType.BIGINT : ColumnType.INT;
      case BIT -> column.length() == Long.SIZE ? ColumnType.BIGINT : ColumnType.INT;
      default -> type.isText() ? ColumnType.TEXT : type.isBinary() ? ColumnType.BLOB : type;
    };
  }
}
