package io.sharedcapture.sink;

import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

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
        feed.dropZonedIndexes(target);
        writer = new TableWriter(feed);
      } catch (SQLException e) {
        route.throwUnlessLasting(e);
        throw route.unfit(
            "cannot be read: " + ServerErrors.describe(e),
            "Mend that, and resume the subscription.");
      }
      target.context().remember(subscription, writer);
    }
    return writer;
  }

  static Feed find(Target target, Route route) throws SQLException {
    Claims claims = new Claims(target, route);
    claims.checkName();
    Optional<TargetTable> successor = TargetTable.read(target, route, route.successor());
    Optional<TargetTable> table =
        successor.isPresent() ? successor : TargetTable.read(target, route, route.table());
    Optional<Claims.Claim> claim = claims.arePresent() ? claims.find() : Optional.empty();
    if (table.isEmpty() || claim.isEmpty()) {
      throw route.unfit(
          table.isEmpty() ? "does not exist" : "was not filled by this subscription",
          "Check the sink's database and mapping, or reload the subscription.");
    }
    return new Feed(
        route, claim.get(), table.get(), successor.isPresent(), target.exists(route.writtenKeys()));
  }

  /**
   * Mends a table that has the source's index on a column which {@link CopyDesign} leaves without.
   * DDL would commit the consumer's transaction, so that is rolled back, and then tried again.
   */
  private void dropZonedIndexes(Target target) throws SQLException {
    List<String> copied = route.schema().otherIndexes().stream().map(Index::name).toList();
    String drops =
        table.schema().otherIndexes().stream()
            .filter(index -> copied.contains(index.name()))
            .filter(index -> CopyDesign.holdsZonedValues(index, table.schema()))
            .map(index -> "DROP INDEX " + TableName.quote(index.name()))
            .collect(Collectors.joining(", "));
    if (drops.isEmpty()) {
      return;
    }
    String statement = "ALTER TABLE " + table.name().quoted() + " " + drops;
    String fault = "an index on a virtual column that depends on the time zone";
    target.update("ROLLBACK");
    if (!new Ddl(target, route).succeeds(statement)) {
      throw route.unfit(
          "has " + fault + ", which hides rows from readers outside UTC",
          "Run " + statement + ", or rename the index to keep it, and resume the subscription.");
    }
    throw route.pause("has just lost " + fault, "Nothing is needed.");
  }

  static void requireFit(Route route, TargetTable table) {
    Optional<String> fault = Fit.fault(route.schema(), table);
    if (fault.isPresent()) {
      throw route.unfit(fault.get(), "Alter the table, and resume the subscription.");
    }
  }
}
