package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.Capacity;
import io.sharedcapture.values.internal.row.Schemas;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Works out what an ALTER that succeeded can have done to the old rows, beyond what a target can
 * repeat.
 *
 * @param after the definition that the reader goes on with
 * @param confirmed whether that is the source's own
 */
public record RowSurvival(
    TableSchema before,
    Alteration stated,
    TableSchema after,
    boolean confirmed,
    AlterSettings session) {

  public List<Harm> harms() {
    List<Harm> harms = new ArrayList<>(stated.toRows().stream().toList());
    TableCopy copy = new TableCopy(after, session);
    boolean zoneIsRepeatable = zoneIsRepeatable();
    for (Column column : after.columns()) {
      String origin = stated.origins().get(column.name());
      if (origin == null) {
        harmToNew(column).ifPresent(cause -> harms.add(Harm.to(column, cause)));
        continue;
      }
      Retype retype = new Retype(before.column(origin), column, session);
      retype.harm().ifPresent(harms::add);
      harmToKept(retype.from(), column).ifPresent(harms::add);
      if (retype.converts() && !zoneIsRepeatable) {
        harms.add(
            Harm.to(
                column,
                "a column was converted in a time zone that its defaults and expressions do not share"));
      }
      if (stated.mayCopy()) {
        copy.harmTo(column, !session.mode().strict()).ifPresent(harms::add);
      }
    }
    return harms;
  }

  /** Returns the zone in which a target must repeat the statement. */
  public ZoneOffset zone() {
    boolean converts =
        stated.origins().entrySet().stream()
            .anyMatch(
                kept ->
                    new Retype(before.column(kept.getValue()), after.column(kept.getKey()), session)
                        .converts());
    return converts ? session.offset().orElse(ZoneOffset.UTC) : ZoneOffset.UTC;
  }

  /** A schema gives these in UTC, and one statement has one zone. */
  private boolean zoneIsRepeatable() {
    return zone().equals(ZoneOffset.UTC)
        || after.columns().stream()
            .noneMatch(
                column ->
                    Expressions.readsTimeZone(column, after)
                        || (column.type() == ColumnType.TIMESTAMP
                            && column.defaultValue() != null
                            && column.defaultValue().isConstant()));
  }

  private Optional<String> harmToNew(Column column) {
    ColumnDefault initial = column.defaultValue();
    Column asStated = stated.after().column(column.name());
    boolean unsure = !confirmed && stated.unsure().contains(column.name());
    if (Expressions.isVirtual(asStated)) {
      boolean textWillDo =
          session.mode().hasPlainOperators()
              && !Expressions.readsTimeZone(asStated, stated.after());
      return Optional.of("a new column has an expression that the source could not confirm")
          .filter(cause -> unsure && !textWillDo);
    } else if (column.isGenerated() || column.autoIncrement()) {
      return Optional.of("a new column was computed for each row");
    } else if (unsure || (initial != null && !initial.isConstant())) {
      return Optional.of("a new column was filled from the clock or an expression");
    } else if (!Retype.hasDistinctLabels(column, session)) {
      return Optional.of("a new column may have two labels that are equal");
    }
    return Optional.of("a new column has no valid value for the existing rows")
        .filter(
            cause ->
                !column.nullable()
                    && Set.of(ColumnType.JSON, ColumnType.GEOMETRY, ColumnType.VECTOR)
                        .contains(column.type()));
  }

  private Optional<Harm> harmToKept(Column old, Column column) {
    // The server keeps the zeros of a column that was AUTO_INCREMENT before.
    if (column.autoIncrement()
        && !old.autoIncrement()
        && (old.nullable() || !session.mode().keepsZeroInAutoIncrement())) {
      return Optional.of(
          Harm.to(column, "AUTO_INCREMENT may have renumbered a row that held zero"));
    }
    boolean redefined =
        stated.unsure().contains(column.name())
            && stated.after().column(column.name()).isGenerated();
    if ((redefined && !(old.isGenerated() && Expressions.areSame(old, column)))
        || before.columns().stream()
            .anyMatch(input -> Expressions.feeds(input, column) && !readsAlike(input))) {
      return Optional.of(Harm.to(column, "a generated column is computed otherwise"));
    }
    return old.nullable() && !column.nullable() ? replacingNull(column) : Optional.empty();
  }

  /**
   * Even in strict mode, NULL becomes a number under AUTO_INCREMENT and the time in a TIMESTAMP.
   */
  private Optional<Harm> replacingNull(Column column) {
    String cause = "NULL may have been replaced";
    ColumnType type = column.type();
    if (column.autoIncrement() || type == ColumnType.TIMESTAMP) {
      return Optional.of(Harm.to(column, cause));
    } else if (session.mode().strict()) {
      return Optional.empty();
    } else if (Capacity.isExactNumber(type) || Retype.isMoment(column)) {
      return Optional.of(Harm.leaving(column, cause, "%s + 0 = 0"));
    }
    return Optional.of(
        type.isText() ? Harm.leaving(column, cause, "LENGTH(%s) = 0") : Harm.to(column, cause));
  }

  /** Says whether an expression gets from a column what it got before. */
  private boolean readsAlike(Column old) {
    if (!old.name().equals(stated.origins().get(old.name()))) {
      return false;
    }
    Column now = after.column(old.name());
    boolean sameKind =
        (old.type().isInteger() && now.type().isInteger() && old.unsigned() == now.unsigned())
            || (old.type() == ColumnType.VARCHAR && now.type() == ColumnType.VARCHAR);
    return (sameKind || Schemas.haveSameEncoding(now, old))
        && Objects.equals(now.collation(), old.collation())
        && now.zerofill() == old.zerofill()
        && now.displayWidth() == old.displayWidth();
  }
}
