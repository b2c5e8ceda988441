package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.Capacity;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Decides whether the kept rows can follow a cascade exactly. Only the server can compare text in
 * general, so that needs plain ASCII on both sides, under a collation that is known to tell all of
 * that apart but for letter case. The columns that rule it out are noted with the split.
 */
public final class CascadeSteps {
  private static final Pattern KNOWN_COLLATIONS =
      Pattern.compile(
          "(utf8mb[34]|latin1|ascii)_(bin|general_ci|unicode_ci|unicode_520_ci|0900_(ai_ci|as_ci|as_cs|bin))|latin1_swedish_ci");

  private CascadeSteps() {}

  public static boolean knows(String collation) {
    return KNOWN_COLLATIONS.matcher(collation).matches();
  }

  /**
   * Notes the columns in which a row has text that is not plain. Any of them may get a foreign key.
   */
  static void watch(Row row, Set<String> unsure) {
    for (Column column : row.schema().columns()) {
      if (isShortText(column) && !unsure.contains(column.name()) && !isPlain(row, column)) {
        unsure.add(column.name());
      }
    }
  }

  /**
   * Notes the columns that the rows from before an alteration have in another form, or not at all.
   */
  static void watch(TableEvent.Altered event, Set<String> unsure) {
    for (Column column : event.schema().columns()) {
      String name = column.name();
      Column before = name.equals(event.origins().get(name)) ? event.before().column(name) : null;
      if (before == null
          || !Capacity.holds(before, column) // A cascade's new value is written into the old row.
          || (column.nullable() && !before.nullable())
          || !KeyText.staysTheSame(before, column)
          || !Objects.equals(before.collation(), column.collation())) {
        unsure.add(name);
      }
    }
  }

  /** Returns what the shards are to do, or empty if only a reload can tell. */
  static Optional<List<Instruction.Cascade.Step>> of(
      TableEvent.Cascaded event, Set<String> unsure) {
    if (!event.isDirect()) {
      return Optional.empty();
    }
    List<Instruction.Cascade.Step> steps = new ArrayList<>();
    for (TableEvent.Cascaded.Match match : event.matches()) {
      List<String> columns = match.key().columns();
      Row set = match.set();
      if (!columns.stream()
              .allMatch(name -> canCompare(event.schema(), name, match.where(), unsure))
          || (set != null && !canSet(event.schema(), set))) {
        return Optional.empty();
      }
      String value = KeyText.asReference(match.where(), columns);
      if (value != null) {
        steps.add(
            new Instruction.Cascade.Step(
                columns, value, set == null ? null : carrying(set, event)));
      }
      if (set != null) {
        watch(set, unsure);
      }
    }
    return Optional.of(steps);
  }

  private static boolean canCompare(
      TableSchema schema, String name, Row where, Set<String> unsure) {
    Column column = schema.findColumn(name).orElse(null);
    Column given = where.schema().findColumn(name).orElse(null);
    if (column == null
        || given == null
        || unsure.contains(column.name())
        || !KeyText.staysTheSame(column, given)) {
      return false;
    } else if (isShortText(column)) {
      return knows(String.valueOf(column.collation()))
          && Objects.equals(column.collation(), given.collation())
          && isPlain(where, given);
    }
    // A zero can have either sign, and the two sides of an ENUM or SET are compared by number.
    return column.type() != ColumnType.FLOAT
        && column.type() != ColumnType.DOUBLE
        && column.labels().equals(given.labels());
  }

  /** A row with another key belongs to another shard, and only the server can compute a column. */
  private static boolean canSet(TableSchema schema, Row set) {
    return schema.key().columnNames().stream().allMatch(name -> set.schema().indexOf(name) < 0)
        && schema.columns().stream()
            .noneMatch(column -> column.generation() != null && !column.generation().stored());
  }

  private static Change carrying(Row set, TableEvent.Cascaded event) {
    return new Change(
        event.subscription(),
        ChangeKind.INSERT,
        null,
        set,
        event.transaction(),
        event.version(),
        false);
  }

  private static boolean isShortText(Column column) {
    return column.type() == ColumnType.CHAR || column.type() == ColumnType.VARCHAR;
  }

  private static boolean isPlain(Row row, Column column) {
    byte[] bytes = row.getBytes(column.name());
    if (bytes == null || bytes.length == 0) {
      return true;
    }
    for (byte each : bytes) {
      if (each < ' ' || each > '~') {
        return false;
      }
    }
    return bytes[bytes.length - 1] != ' ';
  }
}
