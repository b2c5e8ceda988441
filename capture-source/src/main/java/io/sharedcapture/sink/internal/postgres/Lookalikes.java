package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.schema.Column;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.Target;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a reload from showing a row twice, when the copy has its key as {@code a} and the source by
 * now as {@code A}. PostgreSQL tells those apart, so the old row would stay until the reload's end.
 * Its keys are therefore listed in a folded form, and one that looks like a written key goes at
 * once. Folding only approaches MySQL's collations: a row that goes by mistake comes back when the
 * load reaches it, and one that is missed goes at the end.
 *
 * @param removal the statement for the rows of the key's {@linkplain Fields#table table}
 */
record Lookalikes(String removal) {

  /**
   * Returns null where keys have one spelling, or a mistake would lose the values of the copy's own
   * columns.
   */
  static @Nullable Lookalikes of(Target target, Route route, PostgresTable table, Fields key)
      throws SQLException {
    List<Column> columns = route.schema().keyColumns();
    List<String> present = key.names("t.");
    if (IntStream.range(0, columns.size()).allMatch(i -> folded(columns.get(i), "").isEmpty())
        || table.hasColumnsBeyond(route.schema())
        || target.number("SELECT 1 WHERE current_setting('server_encoding') = 'UTF8'") == 0) {
      return null;
    }
    String name = Names.quote(table.name());
    String past = Names.quote(route.predecessor());
    List<String> keys = numbered("k", columns.size());
    List<String> folds = numbered("f", columns.size());
    if (!target.exists(route.predecessor())) {
      List<String> own = key.names("");
      target.update(
          "CREATE TABLE %1$s (%2$s, %3$s) AS SELECT %4$s, %5$s FROM %6$s WHERE %7$s; CREATE INDEX ON %1$s (%3$s)"
              .formatted(
                  past,
                  String.join(", ", keys),
                  String.join(", ", folds),
                  String.join(", ", own),
                  String.join(", ", folded(columns, own)),
                  name,
                  target.scope(route, table)));
    }
    List<String> oldKeys = numbered("p.k", columns.size());
    return new Lookalikes(
        "DELETE FROM %s t USING %s, %s p WHERE %s AND %s AND NOT EXISTS (SELECT 1 FROM %s w WHERE %s)"
            .formatted(
                name,
                key.table("k"),
                past,
                Fields.pairs(
                    numbered("p.f", columns.size()), folded(columns, key.values("k")), " AND "),
                Fields.pairs(present, oldKeys, " AND "),
                Names.quote(route.writtenKeys()),
                Fields.pairs(numbered("w.k", columns.size()), oldKeys, " AND ")));
  }

  private static List<String> folded(List<Column> columns, List<String> values) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> folded(columns.get(i), values.get(i)))
        .toList();
  }

  private static String folded(Column column, String value) {
    String collation = column.collation();
    if (collation == null || !column.type().isText()) {
      return value;
    }
    String text = collation.contains("_0900_") ? value : "rtrim(" + value + ")";
    if (collation.endsWith("_ci") && !collation.contains("_as_")) {
      text = "regexp_replace(normalize(" + text + ", NFD), E'[\\u0300-\\u036f]', '', 'g')";
    }
    return collation.endsWith("_ci") ? "lower(" + text + ")" : text;
  }

  private static List<String> numbered(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }
}
