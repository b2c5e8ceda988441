package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.alter.AlterSettings;
import io.sharedcapture.core.internal.statement.alter.Alteration;
import io.sharedcapture.core.internal.statement.alter.Harm;
import io.sharedcapture.core.internal.statement.alter.RowSurvival;
import io.sharedcapture.core.internal.statement.alter.TableCopy;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Holds what a statement's text says against the source, which settles two things that the text
 * does not. One is the details of the definition: the server makes up names, silently drops an
 * index that it had made for a foreign key, and has its own reading of defaults. The other is
 * whether any row was really harmed.
 *
 * <p>The source shows only the present, so its definition is taken only after the table's last
 * statement in the binlog.
 *
 * @param place where the statement begins
 */
record AlterCheck(SourceCatalog catalog, BinlogPlace place, AlterSettings session) {

  Effect.Altered altered(TableSchema before, Alteration stated) {
    TableSchema expected = stated.after();
    SourceCatalog.Present present = catalog.definition(before.name()).orElse(null);
    TableSchema found = present == null ? null : present.schema();
    boolean confirmed =
        present != null
            && present.settled()
            && Schemas.haveSameRows(present.schema(), expected)
            && ((expected.equals(found) && stated.unsure().isEmpty())
                || !catalog.changesAfter(before.name(), place));
    TableSchema after = confirmed ? Objects.requireNonNull(found) : stated.unconfirmed(found);
    RowSurvival survival = new RowSurvival(before, stated, after, confirmed, session);
    return new Effect.Altered(
        before.name(),
        after,
        stated.origins(),
        real(survival.harms(), after, found),
        survival.zone());
  }

  /** Returns the effect of a rebuild. Where it copies, it zeroes odd dates even in strict mode. */
  Effect.Altered optimized(TableSchema table) {
    TableCopy copy = new TableCopy(table, session);
    boolean zeroes =
        table.columns().stream().anyMatch(copy::mayRefuse)
            && (!session.mode().strict() || catalog.optimizesByCopy(table.name()));
    List<Harm> harms =
        table.columns().stream().flatMap(column -> copy.harmTo(column, zeroes).stream()).toList();
    TableSchema found =
        zeroes
            ? catalog.definition(table.name()).map(SourceCatalog.Present::schema).orElse(null)
            : null;
    return Effect.Altered.inPlace(table, real(harms, table, found));
  }

  /**
   * Leaves out the harms of which the table has no trace. A row that had one and has lost it since
   * was rewritten or deleted by a change that follows.
   */
  private List<Harm> real(List<Harm> harms, TableSchema after, @Nullable TableSchema found) {
    Map<Harm.Trace, Boolean> shown = new HashMap<>();
    List<Harm> real = new ArrayList<>();
    for (Harm harm : harms) {
      if (harm.trace() == null
          || found == null
          || shown.computeIfAbsent(harm.trace(), trace -> mayShow(found, trace))) {
        real.add(harm);
      }
    }
    // A generated column can read only the generated columns before it.
    for (Column column : after.columns()) {
      List.copyOf(real).stream()
          .filter(
              harm ->
                  harm.column() != null && Expressions.feeds(after.column(harm.column()), column))
          .findFirst()
          .ifPresent(input -> real.add(new Harm(input.cause(), column.name(), null)));
    }
    return real;
  }

  /** Later statements can have renamed the column, so a zero is looked for in every date. */
  private boolean mayShow(TableSchema table, Harm.Trace trace) {
    if (trace instanceof Harm.Value value) {
      return catalog.mayHaveRow(table.name(), value.condition())
          || catalog.changesAfter(table.name(), place);
    }
    String anyZero =
        table.columns().stream()
            .filter(
                column ->
                    Set.of(ColumnType.DATE, ColumnType.DATETIME, ColumnType.TIMESTAMP)
                        .contains(column.type()))
            .map(column -> TableName.quote(column.name()) + " + 0 = 0")
            .collect(Collectors.joining(" OR "));
    return !anyZero.isEmpty() && catalog.mayHaveRow(table.name(), anyZero);
  }
}
