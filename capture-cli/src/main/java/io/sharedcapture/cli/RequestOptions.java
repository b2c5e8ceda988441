package io.sharedcapture.cli;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.TablePattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that shape a subscription. */
final class RequestOptions {
  @Option(names = "--changes-only", description = "Leave out the rows that a table already has.")
  boolean changesOnly;

  @Option(
      names = "--accept-unlogged-cascades",
      description =
          "Do without the changes that a foreign key makes where the source does not log them, as on MySQL 8.")
  boolean acceptUnloggedCascades;

  @Option(
      names = "--start-after",
      paramLabel = "PLACE",
      description =
          "Begin with the changes after a GTID set, a binlog's FILE:OFFSET, or Debezium's saved offset as JSON."
              + " It implies --changes-only, and counts only when the subscription is made.")
  @Nullable String startAfter;

  boolean leavesOutExistingRows() {
    return changesOnly || startAfter != null;
  }

  SubscriptionRequest request(String name, TableName table) {
    return shaped(SubscriptionRequest.of(name, table));
  }

  SubscriptionRequest request(String name, TablePattern tables) {
    return tables.hasWildcard()
        ? shaped(SubscriptionRequest.of(name, tables))
        : request(name, TableName.parse(tables.text()));
  }

  private SubscriptionRequest shaped(SubscriptionRequest plain) {
    SubscriptionRequest request = changesOnly ? plain.changesOnly() : plain;
    request = startAfter == null ? request : request.startingAfter(startAfter);
    return acceptUnloggedCascades ? request.acceptingUnloggedCascades() : request;
  }
}
