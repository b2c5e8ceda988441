package io.sharedcapture.core.internal.load;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.Projection;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.RowReader;
import io.sharedcapture.values.internal.row.Schemas;
import io.sharedcapture.values.internal.row.SqlValues;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The statements that read one table's rows and keys. */
final class ChunkQueries {
  /** What {@link #readRows} returns when the chunk had no room for a row. */
  static final int OVERFLOW = -1;

  private final TableSchema keySchema;
  private final RowLayout keyLayout;
  private final RowReader keyReader;
  private final RowReader rowReader;
  private final Projection toKey;
  private final long maxImageBytes;
  private final List<Index.Part> parts;
  private final int wholeParts;
  private final String from;
  private final String rowList;
  private final int oversizeColumn;

  ChunkQueries(TableSchema selected) {
    RowLayout layout = RowLayout.of(selected);
    keySchema = Schemas.select(selected, selected.key().columnNames());
    keyLayout = RowLayout.of(keySchema);
    keyReader = new RowReader(keyLayout);
    rowReader = new RowReader(layout);
    toKey = layout.onto(keySchema);
    maxImageBytes = layout.maxImageBytes();
    parts = selected.key().parts();
    wholeParts = (int) parts.stream().takeWhile(part -> part.prefixLength() == 0).count();
    from =
        " FROM "
            + selected.name().quoted()
            + " FORCE INDEX ("
            + TableName.quote(selected.key().name())
            + ")";
    // The server withholds the values of a row that is too large, so they never reach the heap.
    String size =
        selected.columns().stream()
            .filter(ChunkQueries::isLarge)
            .map(ChunkQueries::size)
            .collect(Collectors.joining(" + "));
    String oversize = size + " > " + ChunkRows.LARGEST_ROW;
    UnaryOperator<String> guard = value -> "IF(" + oversize + ", NULL, " + value + ")";
    List<String> items = new ArrayList<>();
    for (Column column : selected.columns()) {
      items.add(
          SqlValues.select(column, isLarge(column) ? guard.apply(name(column)) : name(column)));
    }
    for (Column column : selected.columns()) {
      if (column.type() == ColumnType.JSON) {
        items.add(guard.apply(SqlValues.jsonTypes(column)));
      }
    }
    if (!size.isEmpty()) {
      items.add(oversize);
    }
    oversizeColumn = size.isEmpty() ? 0 : items.size();
    rowList = String.join(", ", items);
  }

  RowLayout keyLayout() {
    return keyLayout;
  }

  long maxImageBytes() {
    return maxImageBytes;
  }

  /** Returns whether the index can deliver rows in key order, which one on prefixes cannot. */
  boolean isOrdered() {
    return wholeParts == parts.size();
  }

  KeyCondition where() {
    return new KeyCondition(keySchema);
  }

  Row keyOf(byte[] image) {
    ByteWriter key = new ByteWriter();
    toKey.copy(image, 0, image.length, key);
    return keyLayout.row(key.toByteArray(), 0, key.size());
  }

  /**
   * Returns the table's last key, or null if it is empty. Parts after one on a prefix are NULL: the
   * server sorts long values by their beginnings alone, while MAX compares them whole.
   */
  @Nullable Row lastKey(Connection connection) throws SQLException {
    List<String> whole = keySchema.key().columnNames().subList(0, wholeParts);
    KeyCondition where = where();
    if (wholeParts > 0) {
      String list =
          list(keySchema, column -> whole.contains(column.name()) ? name(column) : "NULL");
      Row last = readKey(connection, list, where, orderBy(0, wholeParts, true) + " LIMIT 1");
      if (last == null || isOrdered()) {
        return last;
      }
      Row prefixed = lastPrefixed(connection, whole, where().sharing(last, wholeParts));
      return prefixed != null ? prefixed : last;
    }
    return lastPrefixed(connection, whole, where);
  }

  /** Returns the key of the row that the index reaches after skipping some, if there is one. */
  @Nullable Row keyAt(Connection connection, KeyCondition where, int skipped) throws SQLException {
    return readKey(
        connection, SqlValues.selectList(keySchema), where, " LIMIT 1 OFFSET " + skipped);
  }

  /** Adds up to {@code limit} rows, in key order if the index has one, and returns how many. */
  int readRows(Connection connection, KeyCondition where, long limit, ChunkRows rows)
      throws SQLException {
    // Ordering by a part that is fixed can make the server sort.
    String order = isOrdered() ? orderBy(where.fixedParts(), parts.size(), false) : "";
    String query = "SELECT " + rowList + from + where.sql() + order + " LIMIT " + limit;
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      if (!rows.surelyHolds(limit, maxImageBytes)) {
        // Connector/J then holds one row at a time.
        statement.setFetchSize(Integer.MIN_VALUE);
      }
      try (ResultSet result = statement.executeQuery(query)) {
        int read = 0;
        while (result.next()) {
          if (oversizeColumn > 0 && result.getBoolean(oversizeColumn)) {
            throw rows.tooLarge();
          }
          if (!rows.add(rowReader, result)) {
            return OVERFLOW;
          }
          read++;
        }
        return read;
      }
    }
  }

  private @Nullable Row lastPrefixed(Connection connection, List<String> whole, KeyCondition where)
      throws SQLException {
    Index.Part prefixed = parts.get(wholeParts);
    String list =
        list(
            keySchema,
            column -> {
              if (column.name().equals(prefixed.column())) {
                return (prefixed.descending() ? "MIN(" : "MAX(") + name(column) + ")";
              }
              return whole.contains(column.name()) ? name(column) : "NULL";
            });
    Row last = readKey(connection, list, where, "");
    return last == null || last.isNull(prefixed.column()) ? null : last;
  }

  private @Nullable Row readKey(Connection connection, String list, KeyCondition where, String tail)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet result =
          statement.executeQuery("SELECT " + list + from + where.sql() + tail)) {
        if (!result.next()) {
          return null;
        }
        ByteWriter key = new ByteWriter();
        keyReader.append(result, key);
        return keyLayout.row(key.toByteArray(), 0, key.size());
      }
    }
  }

  private String orderBy(int first, int end, boolean reversed) {
    return parts.subList(first, end).stream()
        .map(
            part -> TableName.quote(part.column()) + (part.descending() != reversed ? " DESC" : ""))
        .collect(Collectors.joining(", ", " ORDER BY ", ""));
  }

  private static String list(TableSchema schema, Function<Column, String> expression) {
    return schema.columns().stream()
        .map(column -> SqlValues.select(column, expression.apply(column)))
        .collect(Collectors.joining(", "));
  }

  private static boolean isLarge(Column column) {
    return switch (column.type()) {
      case MEDIUMTEXT, MEDIUMBLOB, LONGTEXT, LONGBLOB, JSON, GEOMETRY -> true;
      default -> false;
    };
  }

  private static String size(Column column) {
    return "IFNULL("
        + (column.type() == ColumnType.JSON ? "JSON_STORAGE_SIZE(" : "LENGTH(")
        + name(column)
        + "), 0)";
  }

  private static String name(Column column) {
    return TableName.quote(column.name());
  }
}
