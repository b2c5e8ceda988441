package io.sharedcapture.cli;

import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionStatus;
import java.time.Duration;
import java.util.Comparator;
import java.util.Optional;

/** Has a comparison wait for a mirror in another process: for its reader, then its consumer. */
final class Backlog implements TableComparer.CatchUp {
  private static final Duration POLL = Duration.ofMillis(100);

  private final CaptureBuilder reader;
  private final CaptureStore store;
  private final String name;

  private final Console console;

  Backlog(ServerUrl source, CaptureStore store, TableName table, Console console) {
    this.reader = SharedCapture.builder().source(source.text(), source::credentials).store(store);
    this.store = store;
    this.name = table.toString();

    this.console = console;
  }

  /** Returns a comparer that waits, unless no running mirror writes the table. */
  TableComparer guard(TableComparer comparer) {
    boolean isFed =
        own()
            .filter(SubscriptionStatus::hasConsumer)
            .filter(status -> status.subscription().problem().isEmpty())
            .filter(
                status ->
                    status
                        .consumerProblem()
                        .map(Problem::reason)
                        .map(ExitCode::mayPass)
                        .orElse(true))
            .isPresent();
    if (!isFed) {
      console.note(
          "No running mirror writes "
              + name
              + ", so a row that differs is undecided unless --at-rest is given.");
    }
    return isFed ? comparer.withCatchUp(this) : comparer;
  }

  @Override
  public void await(Duration timeout) {
    long began = System.nanoTime();
    reader.awaitCaughtUp(timeout);
    long stored = System.nanoTime();
    while (!hasReleasedAllOlderThan(Duration.ofNanos(System.nanoTime() - stored))) {
      if (System.nanoTime() - began > timeout.toNanos() || console.awaitStop(POLL)) {
        throw new CaptureException(
            Reason.TIMEOUT, "The mirror of " + name + " has not caught up.", "See its status.");
      }
    }
  }

  private boolean hasReleasedAllOlderThan(Duration age) {
    return own()
        .filter(
            each ->
                each.subscription().state() == Subscription.State.STREAMING
                    && each.parked().isEmpty())
        .filter(each -> each.lag().compareTo(age) <= 0)
        .isPresent();
  }

  private Optional<SubscriptionStatus> own() {
    return store.status().subscriptions().stream()
        .filter(each -> each.subscription().name().equals(name))
        .max(Comparator.comparing(each -> each.subscription().generation()));
  }
}
