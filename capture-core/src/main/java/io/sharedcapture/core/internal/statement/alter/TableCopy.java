package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What copying a table row by row can do to its values. The copy stores every value again under the
 * session's settings, also in columns that the statement does not name. The binlog does not say
 * whether there was one: a session's {@code old_alter_table} is enough to cause it.
 *
 * @param table the table after the statement
 */
public record TableCopy(TableSchema table, AlterSettings session) {
  /**
   * What reads {@code lc_time_names}, {@code block_encryption_mode} or {@code
   * div_precision_increment}, as the server prints it.
   */
  private static final Pattern READS_SETTING =
      Pattern.compile(
          "\\b(dayname|monthname|aes_\\w+)\\(|\\bdate_format\\(.*%[abMW]| / ", Pattern.DOTALL);

  private static final Pattern READS_TIME_ZONE =
      Pattern.compile("\\b(from_unixtime|unix_timestamp)\\(| as (date|time)");

  /** Says whether the column can hold a date, such as 2023-02-31, that the session would refuse. */
  public boolean mayRefuse(Column column) {
    return (column.type() == ColumnType.DATE || column.type() == ColumnType.DATETIME)
        && !session.mode().allowsEveryDate();
  }

  /** Returns how a copy can change the column. Strict mode fails an ALTER for an odd date. */
  public Optional<Harm> harmTo(Column column, boolean zeroesOddDates) {
    if (column.generation() != null && column.generation().stored() && dependsOnSession(column)) {
      return Optional.of(
          Harm.to(
              column,
              "the table may have been copied, which computes a stored column under other settings"));
    }
    return zeroesOddDates && mayRefuse(column)
        ? Optional.of(
            Harm.zeroing(
                column, "the table may have been copied, which turns an invalid date into zeros"))
        : Optional.empty();
  }

  private boolean dependsOnSession(Column stored) {
    List<Column> involved = withInputs(stored);
    return session.mode().padsChar()
        || session.mode().truncatesFractions()
        || involved.stream().anyMatch(column -> mentions(column, READS_SETTING))
        || (!session.timeZone().isEmpty() && involved.stream().anyMatch(c -> hasZone(c, stored)));
  }

  /** A time that is read from text moves into the session's zone if it states an offset. */
  private static boolean hasZone(Column involved, Column stored) {
    boolean parsed =
        (involved.type().isText() || involved.type() == ColumnType.JSON)
            && List.of(ColumnType.DATE, ColumnType.TIME, ColumnType.DATETIME)
                .contains(stored.type());
    return parsed || involved.type() == ColumnType.TIMESTAMP || mentions(involved, READS_TIME_ZONE);
  }

  /** Returns the column and all that it is computed from, also through other generated columns. */
  private List<Column> withInputs(Column generated) {
    List<Column> found = new ArrayList<>(List.of(generated));
    for (int i = 0; i < found.size(); i++) {
      for (Column column : table.columns()) {
        if (Expressions.feeds(column, found.get(i)) && !found.contains(column)) {
          found.add(column);
        }
      }
    }
    return found;
  }

  private static boolean mentions(Column column, Pattern pattern) {
    return column.generation() != null && pattern.matcher(column.generation().expression()).find();
  }
}
