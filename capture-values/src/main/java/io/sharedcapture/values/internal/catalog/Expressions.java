package io.sharedcapture.values.internal.catalog;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the expression of a generated column or a default reads. The server prints columns in
 * backticks, unless the session that defined them had {@code sql_quote_show_create} off.
 */
public final class Expressions {
  private static final Pattern TOKEN =
      Pattern.compile(
          "'(?:[^'\\\\]++|\\\\.)*+'|`((?:[^`]++|``)*+)`|([\\w$\\P{ASCII}]++)", Pattern.DOTALL);

  private static final int QUOTED = 1;
  private static final int WORD = 2;

  private static final List<String> ZONED_FUNCTIONS = List.of("from_unixtime", "unix_timestamp");

  private Expressions() {}

  /** Returns whether a generated column may be computed directly from another. */
  public static boolean feeds(Column input, Column generated) {
    return Stream.concat(quoted(of(generated)), tokens(of(generated), WORD))
        .anyMatch(input.name()::equalsIgnoreCase);
  }

  /** Returns whether the table has each column that the expression names. */
  public static boolean hasInputs(String expression, TableSchema table) {
    return quoted(expression).allMatch(name -> table.indexOf(name) >= 0);
  }

  /** Returns whether a generated column's value can depend on the zone that it is computed in. */
  public static boolean readsTimeZone(Column generated, TableSchema table) {
    if (!generated.isGenerated()) {
      return false;
    }
    // A generated column can read only the generated columns before it.
    List<Column> earlier = table.columns().subList(0, table.indexOf(generated.name()));
    return generated.type() == ColumnType.TIMESTAMP
        || tokens(of(generated), WORD).anyMatch(ZONED_FUNCTIONS::contains)
        || table.columns().stream()
            .anyMatch(input -> input.type() == ColumnType.TIMESTAMP && feeds(input, generated))
        || earlier.stream()
            .anyMatch(
                input ->
                    isVirtual(input) && feeds(input, generated) && readsTimeZone(input, table));
  }

  public static boolean isVirtual(Column column) {
    Column.Generation generation = column.generation();
    return generation != null && !generation.stored();
  }

  /** Returns whether both columns have the same expression, or both have none. */
  public static boolean areSame(Column one, Column other) {
    return of(one).replace("`", "").equalsIgnoreCase(of(other).replace("`", ""));
  }

  /** Returns a generated column's expression, or the empty string. */
  public static String of(Column column) {
    Column.Generation generation = column.generation();
    return generation == null ? "" : generation.expression();
  }

  private static Stream<String> quoted(String expression) {
    return tokens(expression, QUOTED).map(name -> name.replace("``", "`"));
  }

  private static Stream<String> tokens(String expression, int group) {
    return TOKEN
        .matcher(expression)
        .results()
        .map(match -> match.group(group))
        .filter(Objects::nonNull);
  }
}
