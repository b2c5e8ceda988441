package io.sharedcapture.core.internal.owner;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.writing.WriteAccess;
import java.time.Duration;
import java.util.Optional;

/**
 * Says who holds a spent budget, once the wait is longer than pruning takes, and when that changes.
 */
final class BudgetNotice {
  private static final Duration FIRST = Duration.ofMillis(500);
  private static final Duration AGAIN = Duration.ofSeconds(5);

  private final WriteAccess store;
  private final long budget;
  private long dueAt = System.nanoTime() + FIRST.toNanos();
  private String named = "?";

  BudgetNotice(WriteAccess store, long budget) {
    this.store = store;
    this.budget = budget;
  }

  Optional<Problem> ifDue() {
    if (System.nanoTime() - dueAt < 0) {
      return Optional.empty();
    }
    dueAt = System.nanoTime() + AGAIN.toNanos();
    String holders = store.holders();
    if (holders.equals(named)) {
      return Optional.empty();
    }
    named = holders;
    return Optional.of(
        new Problem(
            Reason.BUDGET_SPENT,
            "The log's budget of " + budget + " bytes is spent" + holders,
            "Capture goes on when there is room, with nothing lost. Run or resume those consumers, start"
                + " the capture with a larger logBudget, or drop those subscriptions with all that they have not read."));
  }
}
