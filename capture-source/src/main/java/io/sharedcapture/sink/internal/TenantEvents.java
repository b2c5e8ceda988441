package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.Capacity;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One tenant's loads and migrations in a merged copy. DDL only makes room, or takes away what no
 * tenant needs, and is safe to repeat. What a migration does to rows is an UPDATE of the tenant's
 * own.
 */
record TenantEvents(Target target, Route route) {

  /** Applies the start of the subscription, or the beginning or the end of a load. */
  void load(TableEvent event) throws SQLException {
    if (event instanceof TableEvent.LoadEnded) {
      endLoad();
    } else {
      begin(event instanceof TableEvent.LoadBegan);
    }
  }

  private void begin(boolean withLoad) throws SQLException {
    Loads loads = new Loads(target, route);
    if (!withLoad) {
      loads.requireInitialized();
    }
    claims().checkName();
    claims().createIfMissing();
    whole().prepare();
    Optional<Claims.Claim> earlier = claims().find();
    loads.checkMasks(earlier);
    whole().widen();
    Route view = whole().view();
    TargetTable table = target.table(route);
    Feed.requireFit(view, table);
    boolean empty = target.hasNoRows(route, table);
    if (!empty && earlier.isEmpty() && !target.settings().initialized()) {
      throw Loads.foreignRows(route);
    }
    loads.dropWorkingTables();
    if (withLoad && !empty) {
      new WrittenKeys(target, view).create();
    }
    if (earlier.isPresent()) {
      update(table, emptied(table, earlier.get().schema()));
    }
    claims().save(Claims.Claim.fresh(route.schema()));
  }

  private void endLoad() throws SQLException {
    Feed feed = Feed.find(target, route);
    if (feed.sweeping()) {
      new WrittenKeys(target, feed.route()).sweep(feed.table());
    }
    target.dropIfPresent(route.predecessor());
    whole().narrow();
  }

  /**
   * The UPDATE is not safe to repeat, so it commits with a claim whose token is the event's
   * version.
   */
  void alter(Feed feed, Alteration alteration, long version) throws SQLException {
    if (feed.claim().token() != version) {
      if (feed.table().origins(target, alteration.before()).size()
          < alteration.before().columns().size()) {
        Feed.requireFit(feed.route(), feed.table());
      }
      if (feed.sweeping() && !WrittenKeys.survive(alteration)) {
        // The rows that this removes come back as the load reaches them.
        new WrittenKeys(target, feed.route()).sweep(feed.table());
      }
      whole().widen();
      TargetTable table = target.table(route);
      update(table, assignments(table, alteration));
      claims().save(new Claims.Claim(version, route.schema()));
    }
    whole().narrow();
  }

  /** MySQL assigns from left to right, so each column is read before it is overwritten. */
  private List<String> assignments(TargetTable table, Alteration alteration) throws SQLException {
    TableSchema union = whole().union();
    List<String> moves = new ArrayList<>();
    List<String> fills = new ArrayList<>();
    for (Column column : route.schema().columns()) {
      String name = column.name();
      String origin = alteration.origins().get(name);
      Column shared = union.column(name);
      if (origin == null) {
        Optional<Row> value = Values.ofAdded(route.table(), column);
        if (value.isEmpty()) {
          target.refresh(route, table);
        } else if (!value.get().isNull(name) || alteration.before().indexOf(name) >= 0) {
          Row converted =
              Values.row(route.table(), shared, Union.convert(value.get(), name, shared));
          fills.add(table.column(name) + " = " + target.dialect().literal(converted, 0));
        }
      } else if (alteration.shifts(name)) {
        target.refresh(route, table);
      } else if (!origin.equalsIgnoreCase(name)) {
        if (alteration.newName(name).isPresent() || !Capacity.holds(shared, union.column(origin))) {
          target.refresh(route, table);
        } else {
          moves.add(table.column(name) + " = " + table.column(origin));
        }
      }
    }
    return Stream.of(moves, fills, emptied(table, alteration.before()))
        .flatMap(List::stream)
        .toList();
  }

  /** Returns what clears the columns that the tenant had, and has no more. */
  private List<String> emptied(TargetTable table, TableSchema before) throws SQLException {
    TableSchema union = whole().union();
    return before.columnNames().stream()
        .filter(name -> route.schema().indexOf(name) < 0 && union.indexOf(name) >= 0)
        .map(name -> table.column(name) + " = NULL")
        .toList();
  }

  private void update(TargetTable table, List<String> assignments) throws SQLException {
    if (!assignments.isEmpty() && !target.hasNoRows(route, table)) {
      target.update(
          "UPDATE %s SET %s WHERE %s"
              .formatted(
                  target.quoted(table.name()),
                  String.join(", ", assignments),
                  target.scope(route, table)));
    }
  }

  private MergedTable whole() {
    return new MergedTable(target, route);
  }

  private Claims claims() {
    return new Claims(target, route);
  }
}
