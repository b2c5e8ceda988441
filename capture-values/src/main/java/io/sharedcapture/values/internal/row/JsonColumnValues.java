package io.sharedcapture.values.internal.row;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * The values in a JSON document that only a column of their type can put there, such as a TIMESTAMP
 * or a BIT: no cast gives those types. A recursive table takes its column types from its first
 * part, so it makes such columns without a table of the user's. One subquery serves the whole
 * document.
 */
final class JsonColumnValues {
  private final List<String> columnTypes = new ArrayList<>();
  private final StringJoiner values = new StringJoiner(",", "[", "]");
  private int count;

  /** Returns SQL for what a column of the type makes of the bytes, for use in {@link #around}. */
  JsonScalarSql add(String columnType, byte[] bytes) {
    if (!columnTypes.contains(columnType)) {
      columnTypes.add(columnType);
    }
    String encoded = Base64.getEncoder().encodeToString(bytes);
    values.add("[" + columnTypes.indexOf(columnType) + ",\"" + encoded + "\"]");
    count++;
    return new JsonScalarSql(
        "JSON_EXTRACT(made, CONCAT('$.\"', @, '\"'))", Integer.toString(count));
  }

  /** Returns SQL that has the value of an expression, which may use the values that were added. */
  String around(String expression) {
    if (count == 0) {
      return expression;
    }
    return SqlLiterals.SUBQUERY
        + """
      typed (n, kind, %1$s) AS (\
      SELECT 0, 0, seed.* FROM JSON_TABLE('null', '$' COLUMNS (%2$s)) seed UNION ALL \
      SELECT given.n, given.kind, %3$s FROM capture_typed, JSON_TABLE('%4$s', '$[*]' COLUMNS (\
      n FOR ORDINALITY, kind INT PATH '$[0]', bytes LONGBLOB PATH '$[1]')) given \
      WHERE capture_typed.n = 0) \
      SELECT %6$s FROM (SELECT JSON_OBJECTAGG(n, CASE kind %5$s END) made FROM capture_typed) typed)"""
            .formatted(
                eachColumn("c%1$s", ", "),
                eachColumn("c%1$s %2$s PATH '$'", ", "),
                eachColumn("IF(given.kind = %1$s, FROM_BASE64(given.bytes), NULL)", ", "),
                values,
                eachColumn("WHEN %1$s THEN CAST(c%1$s AS JSON)", " "),
                expression);
  }

  private String eachColumn(String format, String between) {
    return IntStream.range(0, columnTypes.size())
        .mapToObj(kind -> format.formatted(kind, columnTypes.get(kind)))
        .collect(joining(between));
  }
}
