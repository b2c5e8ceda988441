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
    if (writer == null || !writer.feed().route().schema().equals(schema)) {
      Route route = Route.of(target, subscription, schema);
      try {
        Feed feed = find(target, route);
        requireFit(route, feed.table());
        writer = new TableWriter(feed, feed.table().rows(target, route));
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
      throw route.unfit(
          table.isEmpty() ? "does not exist" : "was not filled by this subscription",
          "Check the sink's database and mapping, or reload the subscription.");
    }
    return new Feed(
        route, claim.get(), table.get(), successor.isPresent(), target.exists(route.writtenKeys()));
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
