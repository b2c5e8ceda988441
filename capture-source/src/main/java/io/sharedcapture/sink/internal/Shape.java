package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.values.internal.row.Capacity;
import io.sharedcapture.values.internal.row.Reshaper;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns a source's changes into its copy's: it filters, masks, and adds a merged copy's tenant. */
final class Shape {
  private final TableSchema source;
  private final Route route;
  private final List<Predicate<Row>> filters;
  private final Masks masks;
  private final @Nullable Reshaper reshaper;

  Shape(SinkSettings settings, TableSchema source, Route route) {
    this.source = source;
    this.route = route;
    filters =
        settings.filters().stream()
            .filter(filter -> filter.tables().matches(source.name()))
            .map(SinkSettings.Filter::keeps)
            .toList();
    masks = Masks.on(source.name(), settings);
    Map<String, Function<Row, @Nullable Object>> computed = new HashMap<>();
    for (Column column : source.columns()) {
      String name = column.name();
      Column wanted = route.schema().column(name);
      if (masks.cover(name)) {
        computed.put(name, row -> masked(column, wanted, row));
      } else if (!Schemas.haveSameEncoding(column, wanted)) {
        computed.put(name, row -> Union.convert(row, name, wanted));
      }
    }
    Route.Tenant tenant = route.tenant();
    if (tenant != null) {
      computed.put(tenant.column(), row -> tenant.name());
    }
    reshaper = computed.isEmpty() ? null : new Reshaper(source, route.schema(), computed);
  }

  /** Returns the definition of the changes that it takes. */
  TableSchema source() {
    return source;
  }

  /** Returns whether a predicate may leave rows out. */
  boolean filters() {
    return !filters.isEmpty();
  }

  /** Returns whether the copy has the source's own values in these columns. */
  boolean keeps(Collection<String> columns) {
    return columns.stream()
        .allMatch(
            name ->
                source.indexOf(name) >= 0
                    && !masks.cover(name)
                    && Capacity.holds(route.schema().column(name), source.column(name)));
  }

  /** Returns the change that the copy gets, or null if it gets none. */
  @Nullable Change apply(Change change) {
    if (reshaper == null && filters.isEmpty()) {
      return change;
    }
    Row before = apply(change.before(), change);
    Row after = apply(change.after(), change);
    if (before == null && after == null) {
      return null;
    }
    ChangeKind kind = change.kind();
    if (kind == ChangeKind.UPDATE && (before == null || after == null)) {
      kind = before == null ? ChangeKind.INSERT : ChangeKind.DELETE;
    }
    return new Change(
        change.subscription(),
        kind,
        before,
        after,
        change.transaction(),
        change.version(),
        change.duringLoad());
  }

  private @Nullable Row apply(@Nullable Row row, Change change) {
    if (row == null) {
      return null;
    }
    try {
      for (Predicate<Row> filter : filters) {
        if (!filter.test(row)) {
          return null;
        }
      }
      return reshaper == null ? row : reshaper.apply(row);
    } catch (RuntimeException e) {
      // It would fail again. The message of the host's own exception may quote the row.
      StopSubscriptionException stop =
          route.stop(
              Reason.SINK_FAILED,
              "has a predicate or a mask that fails on version %d: %s"
                  .formatted(
                      change.version(),
                      e instanceof CaptureException own
                          ? own.problem().detail().replaceFirst("\\.$", "")
                          : e.getClass().getSimpleName()),
              "Mend the function, and resume the subscription.");
      stop.setStackTrace(e.getStackTrace());
      throw stop;
    }
  }

  private @Nullable Object masked(Column column, Column wanted, Row row) {
    Object value = masks.apply(column.name(), row.get(column.name()));
    return Schemas.haveSameEncoding(column, wanted)
        ? value
        : Union.convert(Values.row(source.name(), column, value), column.name(), wanted);
  }
}
