package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.Backoff;
import io.sharedcapture.store.internal.Signals;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.Tokens;
import io.sharedcapture.store.internal.Worker;
import io.sharedcapture.store.internal.scan.StaleScanException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A consumer's thread. Whatever fails, it forgets all that is not durable and starts from there.
 */
public final class Runner implements LogConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(Runner.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int LEDGER_SURPRISES = 3;
  private static final Duration CLOSE_GRACE = Duration.ofSeconds(30);

  private final StoreParts store;
  private final long id = Tokens.next();
  private final long retryLimit;
  private final Worker worker = new Worker("consumer", false, this::run);
  private final Signals.Waiter waiter;
  private final Roster roster;
  private final Releases releases;
  private final Membership membership;
  private final Milestones milestones = new Milestones();
  private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
  private final Map<String, Long> ids = new HashMap<>();
  private final Backoff sinkBackoff;
  private final Backoff storeBackoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));
  private long failures;
  private int ledgerSurprises;
  private boolean atHead;
  private long nextRefresh = System.nanoTime();
  private @Nullable Reason logged;

  private Runner(StoreParts store, RunnerSettings settings, Delivery delivery) {
    this.store = store;
    this.retryLimit = settings.retries().limit();
    this.sinkBackoff =
        new Backoff(settings.retries().firstPause(), settings.retries().longestPause());
    this.roster = new Roster(settings.listener(), delivery.schemaPolicy() == SchemaPolicy.FOLLOW);
    this.releases = new Releases(store, id);
    Progress progress =
        new Progress(
            store,
            id,
            roster,
            delivery,
            settings.checkpoint(),
            worker,
            e -> report(roster.all(), e.problem(), e),
            releases);
    this.membership = new Membership(progress, settings.limits());
    this.waiter = store.signals().newWaiter();
  }

  public static LogConsumer start(
      StoreParts store,
      List<Subscription> subscriptions,
      RunnerSettings settings,
      Delivery delivery) {
    Runner runner = new Runner(store, settings, delivery);
    try {
      subscriptions.forEach(runner::add);
    } catch (CaptureException e) {
      runner.waiter.close();
      throw e;
    }
    store.presence().enter();
    runner.worker.start();
    return runner;
  }

  @Override
  public synchronized void add(Subscription subscription) {
    if (worker.isStopping()) {
      throw new CaptureException(
          Reason.CLOSED, "The consumer has ended or was closed.", "Start a new one.");
    }
    String name = subscription.name();
    if (ids.getOrDefault(name, subscription.id()) != subscription.id()) {
      if (status().stream()
          .noneMatch(
              status ->
                  status.subscription().equals(name)
                      && status.state() == ConsumerStatus.State.ENDED)) {
        throw new CaptureException(
            Reason.SUBSCRIPTION_CONFLICT,
            "The consumer already has another subscription named "
                + name
                + ", which it has not drained.",
            "Let that one end first, or remove it.");
      }
      remove(name);
    }
    ids.put(name, subscription.id());
    roster.expect(name);
    request(() -> membership.add(subscription));
  }

  @Override
  public synchronized void remove(String name) {
    ids.remove(name);
    request(() -> membership.remove(name));
  }

  @Override
  public List<ConsumerStatus> status() {
    return roster.status();
  }

  @Override
  public void awaitCaughtUp(Duration timeout) {
    long ticket = milestones.ask();
    waiter.wake();
    milestones.await(ticket, timeout, this::status);
  }

  @Override
  public void awaitEnd(Duration timeout) {
    milestones.await(Long.MAX_VALUE, timeout, this::status);
  }

  @Override
  public void close() {
    worker.requestStop();
    waiter.wake();
    if (!worker.join(CLOSE_GRACE)) {
      worker.interrupt();
      worker.join(CLOSE_GRACE);
    }
  }

  private void request(Runnable request) {
    requests.add(request);
    waiter.wake();
  }

  private void run() {
    try {
      while (!worker.isStopping()) {
        Duration pause = attempt();
        if (!pause.isZero()) {
          worker.pause(pause);
        }
      }
    } finally {
      leave();
    }
  }

  /** Does one round, and returns how long to pause if it failed. */
  private Duration attempt() {
    try {
      round();
      return Duration.ZERO;
    } catch (Failures.SinkException e) {
      startOver();
      return afterSinkFailure(e);
    } catch (StopSubscriptionException e) {
      startOver();
      membership.stop(
          roster.all().stream().filter(member -> member.name.equals(e.subscription())).toList(),
          e.problem());
      return Duration.ZERO;
    } catch (StaleScanException e) {
      startOver();
      return Duration.ZERO;
    } catch (RuntimeException | Error e) {
      startOver();
      Problem problem =
          e instanceof CaptureException known
              ? known.problem()
              : new Problem(
                  Reason.INTERNAL,
                  "The consumer failed, with " + e.getClass().getSimpleName() + ".",
                  "It starts again. The log has the exception.");
      if (problem.reason() == Reason.CLOSED) {
        worker.requestStop();
      } else if (problem.reason() != Reason.OWNED_ELSEWHERE) {
        report(roster.all(), problem, e);
      }
      return storeBackoff.next();
    }
  }

  private void round() {
    long ticket = milestones.asked();
    // A refresh costs a commit and a pass over all members, so a backlog is read without them.
    boolean refresh =
        !requests.isEmpty()
            || (atHead && milestones.isWanted())
            || System.nanoTime() - nextRefresh >= 0;
    if (refresh) {
      releases.flush(); // Before any member finds its place again, or is let go.
    }
    for (Runnable request; refresh && (request = requests.peek()) != null; requests.remove()) {
      request.run();
    }
    if (refresh) {
      waiter.watch(membership.refresh());
      nextRefresh = System.nanoTime() + POLL.toNanos();
      roster.publish();
    }
    Merge.Outcome outcome = membership.read();
    if (membership.hasDelivered() || outcome != Merge.Outcome.MORE) {
      recovered();
    }
    roster.publish();
    roster.record(store, id);
    atHead = outcome != Merge.Outcome.MORE;
    if (!atHead || (!refresh && milestones.isWanted())) {
      return;
    }
    if (refresh && milestones.isWanted() && membership.isSettled()) {
      releases.flush();
      milestones.reached(ticket);
    }
    if (outcome == Merge.Outcome.IDLE && refresh && endIfDrained()) {
      return;
    }
    waiter.await(Duration.ofNanos(nextRefresh - System.nanoTime()));
  }

  private synchronized boolean endIfDrained() {
    boolean drained =
        requests.isEmpty()
            && !roster.all().isEmpty()
            && roster.all().stream().allMatch(member -> member.standing == Member.Standing.ENDED);
    if (drained) {
      worker.requestStop();
      milestones.drained();
    }
    return drained;
  }

  private void recovered() {
    failures = 0;
    ledgerSurprises = 0;
    logged = null;
    sinkBackoff.reset();
    storeBackoff.reset();
    roster.troubleIsOver();
  }

  private void startOver() {
    membership.reset();
    nextRefresh = System.nanoTime();
  }

  private Duration afterSinkFailure(Failures.SinkException failure) {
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
    recovered();
    return POLL;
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
        roster.record(store, id);
      }
    } catch (CaptureException e) {
      LOG.debug("The problem could not be recorded in the store", e);
    }
    roster.publish();
  }

  private void leave() {
    try {
      membership.reset();
      releases.flush();
      store.use(tables -> tables.cursors().unclaim(Admission.ids(roster.all()), id));
    } catch (CaptureException e) {
      store.presence().close(); // The claims then lapse with the lock that they name.
    } finally {
      waiter.close();
      store.presence().leave();
      milestones.closed();
    }
  }
}
