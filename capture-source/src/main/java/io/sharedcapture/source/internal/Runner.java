package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.Signals;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.Tokens;
import io.sharedcapture.store.internal.Worker;
import io.sharedcapture.store.internal.registry.Intents;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * A consumer's thread. Whatever fails, it forgets all that is not durable and starts from there.
 */
public final class Runner implements LogConsumer {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration CLOSE_GRACE = Duration.ofSeconds(30);

  /** A caller's ticket, and the log's head at some time after it was asked for. */
  private record Goal(long ticket, long position) {}

  private final StoreParts store;
  private final long id = Tokens.next();
  private final Worker worker = new Worker("consumer", false, this::run);
  private final Signals.Waiter waiter;
  private final Roster roster;
  private final Releases releases;
  private final Membership membership;
  private final Recovery recovery;
  private final Milestones milestones = new Milestones();
  private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
  private final Map<String, Long> ids = new HashMap<>();
  private @Nullable Goal goal;
  private boolean startsOver;
  private boolean atHead;
  private long nextRefresh = System.nanoTime();

  private Runner(StoreParts store, RunnerSettings settings, Delivery delivery) {
    this.store = store;
    boolean follows = delivery.schemaPolicy() == SchemaPolicy.FOLLOW;
    this.roster = new Roster(store, id, settings.listener(), follows);
    this.releases = new Releases(store, id);
    this.recovery = new Recovery(settings.retries(), roster, releases, worker);
    Progress progress =
        new Progress(
            store,
            id,
            roster,
            delivery,
            settings.checkpoint(),
            worker,
            recovery::blockedBy,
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
  public void awaitDelivered(String subscription, Duration timeout) {
    long began = System.nanoTime();
    Duration left = timeout;
    // Only a catch-up that it was streaming on both sides of says anything about it.
    boolean wasCurrent = isCurrent(statusOf(subscription));
    do {
      awaitCaughtUp(left);
      ConsumerStatus status = statusOf(subscription);
      if (status.state() == ConsumerStatus.State.STOPPED) {
        throw new CaptureException(status.problem().orElseThrow(), null);
      } else if (wasCurrent && isCurrent(status)) {
        return;
      }
      wasCurrent = isCurrent(status);
      if (!wasCurrent) {
        milestones.pause(POLL);
      }
      left = timeout.minusNanos(System.nanoTime() - began);
    } while (!left.isNegative());
    throw Milestones.timedOut(timeout, List.of(statusOf(subscription)));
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

  private ConsumerStatus statusOf(String subscription) {
    return roster.status(subscription).orElseThrow(() -> Intents.unknown(subscription));
  }

  private static boolean isCurrent(ConsumerStatus status) {
    return status.state() == ConsumerStatus.State.STREAMING
        || status.state() == ConsumerStatus.State.ENDED;
  }

  private void request(Runnable request) {
    requests.add(request);
    waiter.wake();
  }

  private void run() {
    try {
      while (!worker.isStopping()) {
        try {
          round();
        } catch (RuntimeException | Error e) {
          worker.pause(recovery.after(e, membership));
          startsOver = true;
        }
      }
    } finally {
      leave();
    }
  }

  private void round() {
    long ticket = milestones.asked();
    // A refresh costs a commit and a pass over all members, so a backlog is read without them.
    boolean refresh =
        startsOver
            || !requests.isEmpty()
            || (atHead && milestones.isWanted())
            || System.nanoTime() - nextRefresh >= 0;
    if (refresh) {
      refresh(ticket);
    }
    Merge.Outcome outcome = membership.read();
    if (membership.hasDelivered() || outcome != Merge.Outcome.MORE) {
      recovery.succeeded();
    }
    roster.publish();
    roster.record();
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

  /** Tells the store how far the sink is, and takes in what the host and operators have asked. */
  private void refresh(long ticket) {
    if (startsOver) {
      releases.flush();
    } else {
      releases.flushAside();
    }
    startsOver = false;
    for (Runnable request; (request = requests.peek()) != null; requests.remove()) {
      request.run();
    }
    waiter.watch(membership.refresh());
    nextRefresh = System.nanoTime() + POLL.toNanos();
    roster.publish();
    pursueGoal(ticket);
  }

  /** Under a steady load the head may never be seen, but a place where it once was is passed. */
  private void pursueGoal(long ticket) {
    if (goal != null && membership.hasPassed(goal.position()) && membership.isSettled()) {
      releases.flush();
      milestones.reached(goal.ticket());
    }
    if (goal != null && milestones.hasReached(goal.ticket())) {
      goal = null;
    }
    if (goal == null && !milestones.hasReached(ticket)) {
      goal = new Goal(ticket, store.use(tables -> tables.root().read()).headPosition());
    }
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
