package io.sharedcapture.testkit.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.row.ColumnSql;
import java.io.IOException;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs DDL on the table {@code t}, and holds the analyzer's answer against the server. */
record AlterOracle(LoggedSession session) {
  enum Verdict {
    NOTHING,
    ALTERED,
    /** The definition is known, and some of the old rows' values are not. */
    STALE,
    /** The definition must be asked for. */
    ASKED
  }

  /**
   * The new schema must be as the answer says, and so must every value that it does not call stale.
   */
  Verdict check(String sql) throws SQLException, IOException {
    TableSchema before = session.seal("t");
    List<List<String>> oldRows = values("t", before.columns());
    List<Effect> effects = session.effects(sql);
    String context = sql + "\non " + before;
    assertThat(effects).as(context).hasSizeLessThan(2);
    if (!effects.isEmpty() && effects.get(0) instanceof Effect.Replaced) {
      return Verdict.ASKED;
    }
    Effect.Altered claim =
        effects.isEmpty()
            ? Effect.Altered.inPlace(before, List.of())
            : (Effect.Altered) effects.get(0);
    Definition definition = session.definition("t");
    assertThat(definition).as(context).isInstanceOf(Definition.Found.class);
    TableSchema actual = ((Definition.Found) definition).schema();
    List<Object> claimed = withoutExpressions(claim.after());
    assertThat(withoutExpressions(actual))
        .filteredOn(part -> !claimed.contains(part))
        .as("what is unlike the claim after " + sql)
        .isEmpty();
    assertThat(claimed).as(context).isEqualTo(withoutExpressions(actual));
    if (claim.harms().stream().allMatch(harm -> harm.column() != null)) {
      checkRows(claim, before, oldRows, context);
    }
    return !claim.harms().isEmpty()
        ? Verdict.STALE
        : effects.isEmpty() ? Verdict.NOTHING : Verdict.ALTERED;
  }

  private void checkRows(
      Effect.Altered claim, TableSchema before, List<List<String>> oldRows, String context)
      throws SQLException {
    List<Column> sound = new ArrayList<>(claim.after().columns());
    sound.removeIf(
        column -> claim.harms().stream().anyMatch(harm -> column.name().equals(harm.column())));
    for (Column column : List.copyOf(sound)) {
      if (column.isGenerated() && !claim.origins().containsKey(column.name())) {
        sound.remove(column);
        String unlike =
            "SELECT COUNT(*) FROM t WHERE NOT %s <=> (%s)"
                .formatted(TableName.quote(column.name()), column.generation().expression());
        assertThat(session.observe(unlike)).as(context).containsExactly(List.of("0"));
      }
    }
    List<List<String>> expected = new ArrayList<>();
    oldRows.forEach(row -> expected.add(new ArrayList<>()));
    List<String> selected = new ArrayList<>();
    for (Column column : sound) {
      String origin = claim.origins().get(column.name());
      String initial = origin == null ? valueOfNew(column) : null;
      for (int i = 0; i < oldRows.size(); i++) {
        expected.get(i).add(origin == null ? initial : oldRows.get(i).get(before.indexOf(origin)));
      }
      selected.add(
          comparable(column, origin == null ? column : before.column(origin), claim.zone()));
    }
    if (!sound.isEmpty()) {
      assertThat(session.observe("SELECT " + String.join(", ", selected) + " FROM t"))
          .as(context)
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  /** A reader that is behind has its own spelling of an expression. */
  private static List<Object> withoutExpressions(TableSchema table) {
    List<Column> columns =
        table.columns().stream()
            .map(
                column ->
                    column.isGenerated()
                        ? column.toBuilder()
                            .generation(new Column.Generation("", column.generation().stored()))
                            .build()
                        : column)
            .toList();
    return Stream.<Object>concat(
            columns.stream(), Stream.of(table.key(), table.otherIndexes(), table.collation()))
        .toList();
  }

  /** Adds the column as a mirror would: from its definition alone, in another session. */
  private String valueOfNew(Column column) throws SQLException {
    session.observe("CREATE TEMPORARY TABLE mirror SELECT 1 AS `the row`");
    session.observe("ALTER TABLE mirror ADD " + ColumnSql.definition(column));
    String value = values("mirror", List.of(column)).get(0).get(0);
    session.observe("DROP TEMPORARY TABLE mirror");
    return value;
  }

  private List<List<String>> values(String table, List<Column> columns) throws SQLException {
    String list =
        columns.stream()
            .map(column -> comparable(column, column, ZoneOffset.UTC))
            .collect(Collectors.joining(", "));
    return session.observe("SELECT " + list + " FROM " + table);
  }

  /**
   * Returns SQL for the value in a form that is the same in every type that can hold it. It undoes
   * a conversion between zones.
   */
  private static String comparable(Column column, Column origin, ZoneOffset zone) {
    String template =
        switch (column.type()) {
          case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL, BIT, YEAR ->
              "CAST(%s AS DECIMAL(65, 20))";
          case FLOAT, DOUBLE -> "CAST(CAST(%s AS DOUBLE) AS DECIMAL(65, 20))";
          case DATE -> "CONCAT(%s, ' 00:00:00.000000')";
          case TIME, DATETIME, TIMESTAMP ->
              "CONCAT(%s, '"
                  + ".000000".substring(column.scale() == 0 ? 0 : column.scale() + 1)
                  + "')";
          default -> column.type().hasCharset() ? "HEX(CONVERT(%s USING utf8mb4))" : "HEX(%s)";
        };
    int direction =
        Boolean.compare(
            column.type() == ColumnType.TIMESTAMP, origin.type() == ColumnType.TIMESTAMP);
    int shift = direction * zone.getTotalSeconds();
    return template.formatted(
        TableName.quote(column.name()) + (shift == 0 ? "" : " + INTERVAL " + shift + " SECOND"));
  }
}
