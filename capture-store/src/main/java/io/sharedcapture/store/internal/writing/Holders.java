package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.internal.registry.StatusQuery;
import io.sharedcapture.store.internal.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** Names the subscriptions whose unread changes take most of the log's room. */
final class Holders {
  private static final int NAMED = 3;

  private Holders() {}

  /** Returns the end of a sentence about the used budget, with its full stop. */
  static String clause(Storage store) {
    String holders =
        new StatusQuery(store)
            .withUnreadChanges().stream()
                .sorted(
                    Comparator.comparingLong(SubscriptionStatus::heldBytes)
                        .thenComparing(SubscriptionStatus::lag)
                        .reversed())
                .limit(NAMED)
                .map(Holders::describe)
                .collect(Collectors.joining(", "));
    List<String> named =
        store.use(tables -> tables.holds().names(false, tables.root().read().now()));
    return (holders.isEmpty() ? "." : ", most of it unread by " + holders + ".")
        + named.stream()
            .findFirst()
            .map(
                first -> " Holds also keep changes that have been read, such as \"" + first + "\".")
            .orElse("");
  }

  private static String describe(SubscriptionStatus holder) {
    String consumer =
        holder.hasConsumer()
            ? holder
                .consumerProblem()
                .map(problem -> "held by " + problem.reason())
                .orElse("being read")
            : "no consumer";
    return holder.subscription().name() + " (" + holder.heldBytes() + " bytes, " + consumer + ")";
  }
}
