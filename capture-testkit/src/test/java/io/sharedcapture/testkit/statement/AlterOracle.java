package io.sharedcapture.testkit.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.row.ColumnSql;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Runs DDL on the table {@code t}, and holds the analyzer's answer against the server. */
record AlterOracle(LoggedSession session) {
  enum Verdict {
    NOTHING,
    ALTERED,
    GAP
  }

  /** Unless the answer is a gap, the new schema and every row must be as it says. */
  Verdict check(String sql) throws SQLException, IOException {
    TableSchema before = session.seal("t");
    List<List<String>> oldRows = values("t", before.columns());
    List<Effect> effects = session.effects(sql);
    String context = sql + "\non " + before;
    assertThat(effects).as(context).hasSizeLessThan(2);
    if (!effects.isEmpty() && effects.get(0) instanceof Effect.Gap) {
      return Verdict.GAP;
    }
    Effect.Altered claim = effects.isEmpty() ? unchanged(before) : (Effect.Altered) effects.get(0);
    Definition actual = session.definition("t");
    assertThat(actual).as(context).isInstanceOf(Definition.Found.class);
    assertThat(claim.after()).as(context).isEqualTo(((Definition.Found) actual).schema());

    List<List<String>> expected = new ArrayList<>();
    oldRows.forEach(row -> expected.add(new ArrayList<>()));
    for (Column column : claim.after().columns()) {
      String origin = claim.origins().get(column.name());
      String initial = origin == null ? valueOfNew(column) : null;
      for (int i = 0; i < oldRows.size(); i++) {
        expected.get(i).add(origin == null ? initial : oldRows.get(i).get(before.indexOf(origin)));
      }
    }
    assertThat(values("t", claim.after().columns()))
        .as(context)
        .containsExactlyInAnyOrderElementsOf(expected);
    return effects.isEmpty() ? Verdict.NOTHING : Verdict.ALTERED;
  }

  private static Effect.Altered unchanged(TableSchema schema) {
    Map<String, String> origins =
        schema.columnNames().stream().collect(Collectors.toMap(name -> name, Function.identity()));
    return new Effect.Altered(schema.name(), schema, origins);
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
    String list = columns.stream().map(AlterOracle::comparable).collect(Collectors.joining(", "));
    return session.observe("SELECT " + list + " FROM " + table);
  }

  /** Returns SQL for the value in a form that is the same in every type that can hold it. */
  private static String comparable(Column column) {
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
    return template.formatted(TableName.quote(column.name()));
  }
}
