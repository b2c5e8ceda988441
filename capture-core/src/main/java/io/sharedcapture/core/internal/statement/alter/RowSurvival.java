package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.Objects;

/** Checks that an ALTER which succeeded has left the old rows with values that can be replayed. */
record RowSurvival(
    TableSchema before, TableSchema after, AlteredColumns draft, AlterSettings session) {
  void check() {
    checkGeneratedKey();
    for (Column column : after.columns()) {
      String origin = draft.origins().get(column.name());
      if (origin == null) {
        checkNew(column);
      } else {
        checkKept(before.column(origin), column);
      }
      if (column.isGenerated()) {
        checkInputs(column);
      }
      if (column.type() == ColumnType.TIMESTAMP
          && !session.explicitTimestampDefaults()
          && !column.nullable()
          && column.defaultValue() == null) {
        throw new UnreadableException("the server gives a TIMESTAMP a default of its own");
      }
    }
  }

  /** The server keeps a key that it generated in first place. A schema cannot tell if it did. */
  private void checkGeneratedKey() {
    Column first = before.columns().get(0);
    if (first.invisible()
        && first.name().equalsIgnoreCase("my_row_id")
        && draft.origins().containsValue(first.name())
        && !first.name().equals(draft.origins().get(after.columns().get(0).name()))) {
      throw new UnreadableException("it puts a column before a generated invisible key");
    }
  }

  private void checkNew(Column column) {
    ColumnDefault initial = column.defaultValue();
    if (column.autoIncrement()) {
      throw new UnreadableException("it numbers the existing rows");
    }
    if (initial != null && !initial.isConstant()) {
      throw new UnreadableException("a new column is filled from the clock");
    }
    if (!Retype.hasDistinctLabels(column, session)) {
      throw new UnreadableException("a new column may have two labels that are equal");
    }
    boolean hasNoEmptyValue =
        switch (column.type()) {
          case JSON, GEOMETRY, VECTOR -> true;
          default -> false;
        };
    if (hasNoEmptyValue && !column.nullable()) {
      throw new UnreadableException("a new column has no valid value for the existing rows");
    }
  }

  private void checkKept(Column old, Column column) {
    // The server keeps the zeros of a column that was AUTO_INCREMENT before.
    if (column.autoIncrement()
        && !old.autoIncrement()
        && (old.nullable() || !session.mode().keepsZeroInAutoIncrement())) {
      throw new UnreadableException("AUTO_INCREMENT may have renumbered a row that held zero");
    }
    // Even in strict mode, NULL becomes a number under AUTO_INCREMENT and the time in a TIMESTAMP.
    if (old.nullable()
        && !column.nullable()
        && (!session.mode().strict()
            || column.autoIncrement()
            || column.type() == ColumnType.TIMESTAMP)) {
      throw new UnreadableException("NULL may have been replaced");
    }
    if (!new Retype(old, column, session).keepsValues()) {
      throw new UnreadableException("a column's new type may have changed its values");
    }
  }

  private void checkInputs(Column generated) {
    for (Column old : before.columns()) {
      if (Expressions.feeds(old, generated) && !isUntouched(old)) {
        throw new UnreadableException("it changes a column from which another is generated");
      }
    }
  }

  private boolean isUntouched(Column old) {
    if (!old.name().equals(draft.origins().get(old.name()))) {
      return false;
    }
    Column now = after.column(old.name());
    return Schemas.haveSameEncoding(now, old)
        && Objects.equals(now.collation(), old.collation())
        && now.zerofill() == old.zerofill()
        && now.displayWidth() == old.displayWidth();
  }
}
