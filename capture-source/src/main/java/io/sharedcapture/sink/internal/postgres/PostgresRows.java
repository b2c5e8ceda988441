package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.Rows;
import io.sharedcapture.sink.internal.Target;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statements on one table's rows: COPY for new ones, and one join with arrays for any others.
 */
final class PostgresRows implements Rows {

  /** How many batches of a load go by upsert after a COPY has met a row that was there. */
  private static final int WARY_BATCHES = 8;

  private static final int ROWS_IN_A_STATEMENT = 2000;

  private final Route route;
  private final PostgresTable table;
  private final Fields all;
  private final Fields key;
  private final String name;
  private final boolean reloading;
  private final @Nullable Lookalikes lookalikes;
  private int wary;

  PostgresRows(Target target, Route route, PostgresTable table) throws SQLException {
    TableSchema source = route.schema();
    this.route = route;
    this.table = table;
    all = table.fields(source, source.columnNames());
    key = table.fields(source, source.key().columnNames());
    name = Names.quote(table.name());
    reloading = target.exists(route.writtenKeys());
    lookalikes = reloading ? Lookalikes.of(target, route, table, key) : null;
  }

  @Override
  public long insert(Target target, List<Row> rows) throws SQLException {
    String copy =
        "COPY %s (%s) FROM STDIN (FORMAT binary)".formatted(name, String.join(", ", all.names("")));
    return rows.isEmpty()
        ? 0
        : table.unchecked(target, sql -> all.copy(sql.connection(), copy, rows));
  }

  @Override
  public long delete(Target target, List<Row> rows) throws SQLException {
    String statement =
        "DELETE FROM %s t USING %s WHERE %s".formatted(name, key.rows("k"), key.match("k"));
    return runInParts(target, statement, key, rows, 1);
  }

  @Override
  public boolean hasAll(Target target, List<Row> rows) throws SQLException {
    return count(target, rows, 1) == rows.size();
  }

  @Override
  public boolean hasNone(Target target, List<Row> rows) throws SQLException {
    return count(target, rows, 0) == 0;
  }

  @Override
  public boolean update(Target target, Row keyed, Row values) throws SQLException {
    String statement =
        "UPDATE %s t SET %s FROM %s, %s WHERE %s"
            .formatted(name, assignments(), all.rows("v"), key.table("k"), key.match("k"));
    return run(target, statement, new Sent(all, List.of(values)), new Sent(key, List.of(keyed)))
        > 0;
  }

  @Override
  public boolean updateAll(Target target, List<Row> rows) throws SQLException {
    TableSchema source = route.schema();
    List<String> values = all.values("v");
    List<String> keys =
        source.key().columnNames().stream().map(source::indexOf).map(values::get).toList();
    String statement =
        "UPDATE %s t SET %s FROM %s WHERE %s"
            .formatted(
                name, assignments(), all.rows("v"), Fields.pairs(key.names("t."), keys, " AND "));
    return runInParts(target, statement, all, rows, 1) == rows.size();
  }

  /** A first load's rows are nearly always new, and COPY is several times as fast as an upsert. */
  @Override
  public boolean overwrite(Target target, List<Row> rows) throws SQLException {
    if (wary > 0) {
      wary--;
    } else if (!reloading) {
      if (target.succeeds(route, () -> insert(target, rows))) {
        return true;
      }
      wary = WARY_BATCHES;
    }
    String upsert =
        "INSERT INTO %s (%s) SELECT %s FROM %s ON CONFLICT (%s) DO UPDATE SET %s"
            .formatted(
                name,
                String.join(", ", all.names("")),
                String.join(", ", all.values("v")),
                all.table("v"),
                String.join(", ", key.names("")),
                Fields.pairs(all.names(""), all.names("excluded."), ", "));
    return run(target, upsert, new Sent(all, rows)) == rows.size();
  }

  @Override
  public void noteKeys(Target target, List<Row> rows) throws SQLException {
    // The table of keys has the source's own types, and the copy may have wider ones.
    List<Column> columns = route.schema().keyColumns();
    String values =
        IntStream.range(0, columns.size())
            .mapToObj(i -> PostgresType.of(columns.get(i)).cast("k.c" + i))
            .collect(Collectors.joining(", "));
    String statement = "INSERT INTO %s SELECT %s FROM %s ON CONFLICT DO NOTHING";
    run(
        target,
        statement.formatted(Names.quote(route.writtenKeys()), values, key.table("k")),
        new Sent(key, rows));
    if (lookalikes != null) {
      run(target, lookalikes.removal(), new Sent(key, rows));
    }
  }

  @Override
  public void evictRivals(Target target, Row keyed, Row values, String condition)
      throws SQLException {
    Map<String, String> sourceNames = new HashMap<>();
    route
        .schema()
        .columnNames()
        .forEach(column -> sourceNames.put(table.find(column).orElseThrow().name(), column));
    for (Catalogued.IndexEntry index : table.entry().indexes()) {
      if (index.unique() && sourceNames.keySet().containsAll(index.columns())) {
        Fields unique =
            table.fields(route.schema(), index.columns().stream().map(sourceNames::get).toList());
        String statement =
            "DELETE FROM %s USING %s, %s WHERE %s AND NOT (%s) AND %s"
                .formatted(
                    name,
                    unique.table("capture_v"),
                    key.table("capture_k"),
                    Fields.pairs(unique.names(name + "."), unique.values("capture_v"), " AND "),
                    Fields.pairs(key.names(name + "."), key.values("capture_k"), " AND "),
                    condition);
        run(target, statement, new Sent(unique, List.of(values)), new Sent(key, List.of(keyed)));
      }
    }
  }

  /** The rows for one {@linkplain Fields#table table} in a statement. */
  private record Sent(Fields fields, List<Row> rows) {}

  private long count(Target target, List<Row> rows, long each) throws SQLException {
    String query = "SELECT count(*) FROM (SELECT 1 FROM %s t, %s WHERE %s FOR UPDATE OF t) found";
    return rows.isEmpty()
        ? 0
        : runInParts(
            target, query.formatted(name, key.table("k"), key.match("k")), key, rows, each);
  }

  /** Runs a statement that is expected to count so much for each row, and adds up its counts. */
  private long runInParts(Target target, String text, Fields fields, List<Row> rows, long each)
      throws SQLException {
    long count = 0;
    for (int from = 0; from < rows.size(); from += ROWS_IN_A_STATEMENT) {
      List<Row> part = rows.subList(from, Math.min(rows.size(), from + ROWS_IN_A_STATEMENT));
      Object[] parameters = fields.parameters(part);
      count += target.pipeline().run(each * part.size(), () -> send(target, text, parameters));
    }
    return count;
  }

  private long run(Target target, String text, Sent... tables) throws SQLException {
    if (tables[0].rows().isEmpty()) {
      return 0;
    }
    List<Object> parameters = new ArrayList<>();
    for (Sent sent : tables) {
      parameters.addAll(List.of(sent.fields().parameters(sent.rows())));
    }
    return send(target, text, parameters.toArray());
  }

  /** Returns how many rows a statement affected, or the number that a query gave. */
  private long send(Target target, String text, Object[] parameters) throws SQLException {
    return table.unchecked(
        target,
        sql ->
            text.startsWith("SELECT")
                ? sql.number(text, parameters)
                : (long) sql.update(text, parameters));
  }

  private String assignments() {
    return Fields.pairs(all.names(""), all.values("v"), ", ");
  }
}
