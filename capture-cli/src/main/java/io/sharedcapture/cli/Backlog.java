package io.sharedcapture.cli;

import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;

/** Has a comparison wait for the consumer that a mirror runs for a table, in any process. */
final class Backlog implements TableComparer.CatchUp {
  private static final Duration POLL = Duration.ofMillis(100);

  private final CaptureStore store;
  private final String name;
  private final Duration readerLag;
  private final Console console;

  /** The store does not show how far the reader is behind, so the settle time stands in for it. */
  Backlog(CaptureStore store, TableName table, Duration settleTime, Console console) {
    this.store = store;
    this.name = table.toString();
    this.readerLag = settleTime.dividedBy(3);
    this.console = console;
  }

  /** Returns a comparer that waits, unless no mirror has anything on its way to the table. */
  TableComparer guard(TableComparer comparer) {
    boolean isFed =
        own(StateOptions.status(store))
            .filter(SubscriptionStatus::consumed)
            .filter(status -> status.subscription().problem().isEmpty())
            .filter(status -> status.consumerProblem().map(Backlog::passes).orElse(true))
            .isPresent();
    if (!isFed) {
      console.note("No running mirror writes " + name + ", so it is compared as it stands.");
    }
    return isFed ? comparer.withCatchUp(this) : comparer;
  }

  @Override
  public void await(Duration timeout) {
    console.awaitStop(readerLag);
    long began = System.nanoTime();
    while (!hasReleasedAllOlderThan(Duration.ofNanos(System.nanoTime() - began))) {
      if (System.nanoTime() - began > timeout.toNanos() || console.awaitStop(POLL)) {
        throw new CaptureException(
            Reason.TIMEOUT, "The mirror of " + name + " has not caught up.", "See its status.");
      }
    }
  }

  private boolean hasReleasedAllOlderThan(Duration age) {
    StoreStatus status = store.status();
    return status.owned()
        && status.readerProblem().isEmpty()
        && own(status)
            .filter(each -> each.subscription().state() == Subscription.State.STREAMING)
            .filter(each -> each.lag().compareTo(age) <= 0)
            .isPresent();
  }

  private Optional<SubscriptionStatus> own(StoreStatus status) {
    return status.subscriptions().stream()
        .filter(each -> each.subscription().name().equals(name))
        .max(Comparator.comparing(each -> each.subscription().generation()));
  }

  private static boolean passes(Problem problem) {
    return problem.reason() == Reason.SINK_FAILED
        || ExitCode.of(problem.reason()) == ExitCode.UNAVAILABLE;
  }
}
