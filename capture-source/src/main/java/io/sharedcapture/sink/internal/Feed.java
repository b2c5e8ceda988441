package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.TableSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A subscription whose table has been found to be its own.
 *
 * @param table the one that takes its rows: the route's, or that one's successor during a reload
 * @param replacing whether it is the successor
 * @param sweeping whether it holds rows from before the load that is under way
 */
record Feed(
    Route route, Claims.Claim claim, TargetTable table, boolean replacing, boolean sweeping) {

  /** Returns the subscription's writer, once its table has been checked. */
  static TableWriter writer(Target target, String subscription, TableSchema schema)
      throws SQLException {
    TableWriter writer = target.context().recall(subscription, TableWriter.class);
    if (writer == null
        || !writer.shape().source().equals(schema)
        || !writer.feed().isCurrent(target)) {
      Route route = Route.of(target, subscription, schema);
      try {
        Feed feed = find(target, route);
        Route fitted = feed.route();
        if (fitted.tenant() != null
            && new MergedTable(target, fitted).isChanging()
            && fault(fitted.schema(), feed.table()).isPresent()) {
          throw route.beingAltered();
        }
        requireFit(fitted, feed.table());
        writer =
            new TableWriter(
                feed,
                new Shape(target.settings(), schema, fitted),
                feed.table().rows(target, fitted));
      } catch (SQLException e) {
        target.throwUnlessLasting(route, e);
        throw route.unfit(
            "cannot be read: " + target.dialect().describe(e),
            "Mend that, and resume the subscription.");
      }
      target.context().remember(subscription, writer);
    }
    return writer;
  }

  static Feed find(Target target, Route route) throws SQLException {
    Claims claims = new Claims(target, route);
    claims.checkName();
    Optional<TargetTable> successor = target.find(route, route.successor());
    Optional<TargetTable> table =
        successor.isPresent() ? successor : target.find(route, route.table());
    Optional<Claims.Claim> claim = claims.arePresent() ? claims.find() : Optional.empty();
    if (table.isEmpty() || claim.isEmpty()) {
      throw unclaimed(route, table.isEmpty());
    }
    return new Feed(
        route.tenant() == null ? route : new MergedTable(target, route).view(),
        claim.get(),
        table.get(),
        successor.isPresent(),
        target.exists(route.writtenKeys()));
  }

  static RuntimeException unclaimed(Route route, boolean missing) {
    return route.unfit(
        missing ? "does not exist" : "was not filled by this subscription",
        "Check the sink's database and mapping, or reload the subscription.");
  }

  /** Returns false if another tenant's event has altered the table. */
  private boolean isCurrent(Target target) throws SQLException {
    try {
      return route.tenant() == null || new MergedTable(target, route).isAsViewed();
    } catch (SQLException e) {
      target.throwUnlessLasting(route, e);
      throw e;
    }
  }

  /** Returns what does not fit, to follow the table's name in a sentence. */
  static Optional<String> fault(TableSchema source, TargetTable table) {
    List<String> faults = table.faults(source).stream().limit(5).toList();
    return faults.isEmpty()
        ? Optional.empty()
        : Optional.of("does not fit " + source.name() + ": " + String.join("; ", faults));
  }

  static void requireFit(Route route, TargetTable table) {
    Optional<String> fault = fault(route.schema(), table);
    if (fault.isPresent()) {
      throw route.unfit(fault.get(), "Alter the table, and resume the subscription.");
    }
  }
}
