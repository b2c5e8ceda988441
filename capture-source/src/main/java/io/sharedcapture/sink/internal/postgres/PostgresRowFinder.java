package io.sharedcapture.sink.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.RowFinder;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.values.internal.bytes.Digest;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds a cascade's rows. MySQL matches text under its collation, and PostgreSQL has none of those.
 * The common ones are known for printable ASCII, so text is matched in a folded form, which gets an
 * index when it is first needed. Any other text in the column leaves the answer open.
 */
record PostgresRowFinder(TableSchema source, PostgresTable table) implements RowFinder {
  static final String INDEX_PREFIX = "capture_folded_";
  private static final String PLAIN = "[ -~]*";
  private static final String UNKNOWN = "chr(1)";
  private static final Pattern KNOWN =
      Pattern.compile(
          "(utf8mb[34]|latin1|ascii)_(bin|0900_as_cs|(general|unicode|unicode_520|0900_a[is])_ci)|latin1_swedish_ci");

  @Override
  public String literal(Row row, int column) throws SQLException {
    return TextForm.literal(new PostgresValues(table.substitutes()).of(row, column, true));
  }

  @Override
  public Optional<String> condition(Target target, List<String> columns, List<List<String>> values)
      throws SQLException {
    for (int i = 0; i < columns.size(); i++) {
      int place = i;
      Column column = source.column(columns.get(i));
      if (isFolded(column)
          && !(KNOWN.matcher(String.valueOf(column.collation())).matches()
              && (isBinary(column)
                  || values.stream().allMatch(tuple -> tuple.get(place).matches(PLAIN)))
              && isKnownThroughout(target, column))) {
        return Optional.empty();
      }
    }
    return Optional.of(anyOf(columns, values, true));
  }

  @Override
  public String byKeys(List<List<String>> keys) {
    return anyOf(source.key().columnNames(), keys, false);
  }

  @Override
  public List<List<String>> read(Target target, List<String> columns, String condition, int limit)
      throws SQLException {
    TableSchema chosen =
        TableSchema.of(source.name(), columns.stream().map(source::column).toList());
    Fields fields = table.fields(chosen, columns);
    String query =
        "SELECT %s FROM %s WHERE %s LIMIT %d FOR UPDATE"
            .formatted(
                String.join(", ", fields.readable("")),
                Names.quote(table.name()),
                condition,
                limit);
    List<List<String>> rows = new ArrayList<>();
    try (ResultSet result = target.statement().executeQuery(query)) {
      while (result.next()) {
        Row row =
            ReadBack.row(chosen, result, 0)
                .orElseThrow(() -> new SQLDataException("A value is not the source's", "22000"));
        List<String> literals = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
          literals.add(literal(row, i));
        }
        rows.add(literals);
      }
    }
    return rows;
  }

  @Override
  public void unchecked(Target target, Target.Work work) throws SQLException {
    table.unchecked(
        target,
        sql -> {
          work.run();
          return 0L;
        });
  }

  private boolean isKnownThroughout(Target target, Column column) throws SQLException {
    String name = Names.quote(table.name());
    String folded = folded(column, table.column(column.name()));
    String index =
        INDEX_PREFIX + Digest.of((name + folded).getBytes(UTF_8)).toString().substring(0, 24);
    if (!target.exists(new TableName(table.name().database(), index)) && table.entry().isOwn()) {
      target.patiently(
          () ->
              target.update(
                  "CREATE INDEX %s ON %s USING hash ((%s))".formatted(index, name, folded)));
    }
    return isBinary(column)
        || target.number("SELECT 1 FROM %s WHERE %s = %s LIMIT 1".formatted(name, folded, UNKNOWN))
            == 0;
  }

  private String anyOf(List<String> columns, List<List<String>> values, boolean folding) {
    Function<List<String>, String> tuple =
        items ->
            IntStream.range(0, columns.size())
                .mapToObj(
                    i ->
                        folding
                            ? folded(source.column(columns.get(i)), items.get(i))
                            : items.get(i))
                .collect(Collectors.joining(", ", "(", ")"));
    return tuple.apply(columns.stream().map(table::column).toList())
        + values.stream().map(tuple).collect(Collectors.joining(", ", " IN (", ")"));
  }

  private static String folded(Column column, String value) {
    if (!isFolded(column)) {
      return value;
    }
    String collation = String.valueOf(column.collation());
    String exact = "CAST(" + value + " AS text) COLLATE \"C\"";
    String text = collation.contains("_0900_") ? exact : "rtrim(" + exact + ")";
    return isBinary(column)
        ? text
        : "CASE WHEN %s !~ '^%s$' THEN %s ELSE %s END"
            .formatted(
                exact, PLAIN, UNKNOWN, collation.endsWith("_ci") ? "lower(" + text + ")" : text);
  }

  private static boolean isFolded(Column column) {
    return column.type().isText() && !"utf8mb4_0900_bin".equals(column.collation());
  }

  /** Such a collation ignores trailing spaces, and nothing else. */
  private static boolean isBinary(Column column) {
    return String.valueOf(column.collation()).endsWith("_bin");
  }
}
