package io.sharedcapture.core.internal.owner;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.registry.StatusQuery;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Says who holds a spent budget, once the wait is longer than pruning takes, and when that changes.
 */
final class BudgetNotice {
  private static final Duration FIRST = Duration.ofMillis(500);
  private static final Duration AGAIN = Duration.ofSeconds(5);
  private static final int HOLDERS_NAMED = 3;

  private final StoreParts store;
  private final long budget;
  private long dueAt = System.nanoTime() + FIRST.toNanos();
  private String named = "?";

  BudgetNotice(StoreParts store, long budget) {
    this.store = store;
    this.budget = budget;
  }

  Optional<Problem> ifDue() {
    if (System.nanoTime() - dueAt < 0) {
      return Optional.empty();
    }
    dueAt = System.nanoTime() + AGAIN.toNanos();
    String holders =
        new StatusQuery(store)
            .read().subscriptions().stream()
                .filter(status -> !status.lag().isZero())
                .sorted(
                    Comparator.comparingLong(SubscriptionStatus::heldBytes)
                        .thenComparing(SubscriptionStatus::lag)
                        .reversed())
                .limit(HOLDERS_NAMED)
                .map(BudgetNotice::describe)
                .collect(Collectors.joining(", "));
    if (holders.equals(named)) {
      return Optional.empty();
    }
    named = holders;
    return Optional.of(
        new Problem(
            Reason.BUDGET_SPENT,
            "The log's budget of "
                + budget
                + " bytes is spent"
                + (holders.isEmpty() ? "." : ", most of it unread by " + holders + "."),
            "Capture goes on when there is room, with nothing lost. Run or resume those consumers, start"
                + " the capture with a larger logBudget, or drop those subscriptions with all that they have not read."));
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
