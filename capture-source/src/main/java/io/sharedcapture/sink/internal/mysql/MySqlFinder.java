package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.RowFinder;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.RowReader;
import io.sharedcapture.values.internal.row.SqlLiterals;
import io.sharedcapture.values.internal.row.SqlValues;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares text under the source's collation, whatever the target's column has. */
record MySqlFinder(TableSchema source, MySqlTable table) implements RowFinder {

  @Override
  public String literal(Row row, int column) {
    return SqlLiterals.compared(row, column);
  }

  @Override
  public Optional<String> condition(
      Target target, List<String> columns, List<List<String>> values) {
    return Optional.of(anyOf(columns, values));
  }

  @Override
  public String byKeys(List<List<String>> keys) {
    return anyOf(source.key().columnNames(), keys);
  }

  private String anyOf(List<String> columns, List<List<String>> values) {
    String operands =
        columns.stream().map(this::operand).collect(Collectors.joining(",", "(", ")"));
    Stream<String> tuples = values.stream().map(tuple -> "(" + String.join(",", tuple) + ")");
    return columns.stream().allMatch(name -> RowSql.isListable(source.column(name).type()))
        ? tuples.collect(Collectors.joining(",", operands + " IN (", ")"))
        : tuples.map(tuple -> operands + "=" + tuple).collect(Collectors.joining(" OR "));
  }

  @Override
  public List<List<String>> read(Target target, List<String> columns, String condition, int limit)
      throws SQLException {
    RowLayout layout =
        RowLayout.of(TableSchema.of(source.name(), columns.stream().map(source::column).toList()));
    RowReader reader = new RowReader(layout);
    String query =
        layout.schema().columns().stream()
            .map(column -> SqlValues.select(column, operand(column.name())))
            .collect(
                Collectors.joining(
                    ", ",
                    "SELECT ",
                    " FROM "
                        + table.name().quoted()
                        + " WHERE "
                        + condition
                        + " LIMIT "
                        + limit
                        + " FOR UPDATE"));
    List<List<String>> rows = new ArrayList<>();
    try (ResultSet result = target.statement().executeQuery(query)) {
      while (result.next()) {
        ByteWriter image = new ByteWriter();
        reader.append(result, image);
        Row row = layout.row(image.array(), 0, image.size());
        rows.add(IntStream.range(0, columns.size()).mapToObj(i -> literal(row, i)).toList());
      }
    }
    return rows;
  }

  /** A cascade on the source leaves a column with ON UPDATE CURRENT_TIMESTAMP alone. */
  @Override
  public List<String> keepAllBut(Set<String> columns) {
    return source.columns().stream()
        .filter(
            column -> column.type() == ColumnType.TIMESTAMP || column.type() == ColumnType.DATETIME)
        .map(Column::name)
        .filter(name -> !columns.contains(name) && !table.computes(name))
        .map(name -> table.column(name) + "=" + table.column(name))
        .toList();
  }

  private String operand(String name) {
    Column column = source.column(name);
    return !column.type().isText()
            || Objects.equals(column.collation(), table.schema().column(name).collation())
        ? table.column(name)
        : "(CONVERT(%s USING %s) COLLATE %s)"
            .formatted(
                table.column(name),
                column.charset(),
                TableName.quote(String.valueOf(column.collation())));
  }
}
