package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableName;
import org.jspecify.annotations.Nullable;

/**
 * A way in which a statement can have changed old rows.
 *
 * @param cause a clause, such as "a new column is filled from the clock"
 * @param column the one column that it concerns, by its new name; null for whole rows
 * @param trace what it leaves in every row that it changes, if that is known
 */
public record Harm(String cause, @Nullable String column, @Nullable Trace trace) {

  /** A value that a row holds afterwards. A table that has none was not harmed. */
  public sealed interface Trace {}

  /** A date that is all zeros. */
  public record ZeroDate() implements Trace {}

  /** A value for which an SQL condition holds. */
  public record Value(String condition) implements Trace {}

  public static Harm toRows(String cause) {
    return new Harm(cause, null, null);
  }

  static Harm to(Column column, String cause) {
    return new Harm(cause, column.name(), null);
  }

  static Harm zeroing(Column column, String cause) {
    return new Harm(cause, column.name(), new ZeroDate());
  }

  /** Takes a condition in which {@code %s} stands for the column. */
  static Harm leaving(Column column, String cause, String condition) {
    return new Harm(
        cause, column.name(), new Value(condition.replace("%s", TableName.quote(column.name()))));
  }
}
