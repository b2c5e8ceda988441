package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Retries;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.internal.Backoff;
import io.sharedcapture.store.internal.Worker;
import io.sharedcapture.store.internal.scan.StaleScanException;
import java.time.Duration;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a consumer does about a failure: whom it stops or tells, and how long it pauses. */
final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
  private static final int LEDGER_SURPRISES = 3;
  private static final Duration PAUSE_AFTER_STOP = Duration.ofMillis(100);

  private final Roster roster;
  private final Releases releases;
  private final Worker worker;
  private final long retryLimit;
  private final Backoff sinkBackoff;
  private final Backoff storeBackoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));
  private long failures;
  private int ledgerSurprises;
  private @Nullable Reason logged;

  Recovery(Retries retries, Roster roster, Releases releases, Worker worker) {
    this.roster = roster;
    this.releases = releases;
    this.worker = worker;
    this.retryLimit = retries.limit();
    this.sinkBackoff = new Backoff(retries.firstPause(), retries.longestPause());
  }

  /** Forgets all that is not durable, and returns the pause before the next round. */
  Duration after(Throwable failure, Membership membership) {
    membership.reset();
    if (failure instanceof Failures.SinkException ofSink) {
      return afterSinkFailure(ofSink, membership);
    } else if (failure instanceof StopSubscriptionException stop) {
      membership.stop(roster.named(stop.subscription()), stop.problem());
      return Duration.ZERO;
    } else if (failure instanceof StaleScanException) {
      return Duration.ZERO;
    }
    Problem problem = Failures.ofConsumer(failure);
    if (problem.reason() == Reason.CLOSED) {
      worker.requestStop();
    } else if (problem.reason() != Reason.OWNED_ELSEWHERE) {
      report(roster.all(), problem, failure);
    }
    return storeBackoff.next();
  }

  /** Shows a failure that is being retried in place, as a checkpoint's is. */
  void blockedBy(CaptureException failure) {
    report(roster.all(), failure.problem(), failure);
  }

  /** Notes that the consumer works again. */
  void succeeded() {
    failures = 0;
    ledgerSurprises = 0;
    logged = null;
    sinkBackoff.reset();
    storeBackoff.reset();
    roster.troubleIsOver();
  }

  private Duration afterSinkFailure(Failures.SinkException failure, Membership membership) {
    // Finding the ledger moved once is how a takeover or a lost reply shows, and costs no retry.
    if (failure.getCause() instanceof Ledger.MovedException
        && ++ledgerSurprises <= LEDGER_SURPRISES) {
      return storeBackoff.next();
    }
    if (failures++ < retryLimit) {
      report(failure.members(), failure.whileRetrying(), failure.getCause());
      return sinkBackoff.next();
    }
    LOG.warn("The sink has no retries left", failure.getCause());
    membership.stop(failure.members(), failure.withRetriesSpent());
    succeeded();
    return PAUSE_AFTER_STOP;
  }

  private void report(Collection<Member> members, Problem problem, @Nullable Throwable cause) {
    if (logged != problem.reason() && !worker.isStopping()) {
      LOG.warn("The consumer is retrying: {}", problem, cause);
      logged = problem.reason();
    }
    roster.trouble(members, problem);
    try {
      if (problem.reason() != Reason.STORE_UNAVAILABLE) {
        releases.flush();
        roster.publish();
        roster.record();
      }
    } catch (CaptureException e) {
      LOG.debug("The problem could not be recorded in the store", e);
    }
    roster.publish();
  }
}
