package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.reading.Seat;
import io.sharedcapture.store.internal.scan.Mending;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.threads.Backoff;
import io.sharedcapture.store.internal.threads.Signals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/**
 * The one way to read: it claims subscriptions, finds their places, obeys operators, and yields
 * their steps in commit order. It does the I/O for its {@link Member}s, and has no thread.
 *
 * <p>One thread at a time calls it, but for the methods that say otherwise. Each step must be
 * answered with {@link #advance}, unless its transaction is still open. After a failure, call
 * {@link #reset}.
 */
final class MergingReader {
  /** How often it looks for other processes' commits and orders, and stores its cursors. */
  static final Duration POLL = Duration.ofMillis(100);

  private static final Duration POLL_WHILE_BUSY = Duration.ofMillis(25);

  /** The host's cursors by name: empty for none, and absent where the store's is the only one. */
  interface SinkCursors {
    Map<String, String> of(List<Member> members);
  }

  private final ReadAccess store;
  private final SinkCursors sinkCursors;
  private final Mending mending;
  private final LongSupplier clock;
  private final Signals.Waiter waiter;
  private final Roster roster;
  private final Merges merges;
  private final Releases releases;
  private final Following following;
  private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
  private final Map<String, Long> ids = new HashMap<>();
  private final Map<Long, Bookmark> unanswered = new LinkedHashMap<>();
  private final Backoff reloadBackoff = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(30));
  private boolean closed;
  private String presence = "";
  private long nextLook;
  private long nextReload;
  private long lastChanges;

  /** Opens a reader. It asks by itself for the loads that its mending calls for. */
  MergingReader(
      ReadAccess store,
      ReadSettings settings,
      SinkCursors sinkCursors,
      Mending mending,
      LongSupplier clock) {
    this.store = store;
    this.sinkCursors = sinkCursors;
    this.mending = mending;
    this.clock = clock;
    this.roster = new Roster(store, settings.listener());
    this.merges = new Merges(store, settings.limits());
    this.releases = new Releases(store);
    this.following = new Following(store, this);
    this.waiter = store.enter();
    this.nextLook = clock.getAsLong();
    this.nextReload = nextLook;
    this.lastChanges = nextLook;
  }

  Roster roster() {
    return roster;
  }

  Following following() {
    return following;
  }

  Releases releases() {
    return releases;
  }

  /** Returns each subscription's status, to any thread. */
  List<ConsumerStatus> status() {
    return List.copyOf(roster.published().values());
  }

  /** Adds a subscription, from any thread. It takes the place of a namesake that has ended. */
  synchronized void add(Subscription subscription) {
    String name = subscription.name();
    if (closed) {
      throw new CaptureException(
          Reason.CLOSED, "The consumer has ended or was closed.", "Start a new one.");
    } else if (subscription.request().pattern().isPresent()) {
      following.add(subscription);
      request(this::lookSoon);
      return;
    } else if (ids.getOrDefault(name, subscription.id()) != subscription.id()) {
      ConsumerStatus namesake = roster.published().get(name);
      if (namesake == null || namesake.state() != ConsumerStatus.State.ENDED) {
        throw new CaptureException(
            Reason.SUBSCRIPTION_CONFLICT,
            "The consumer already has another subscription named "
                + name
                + ", which it has not drained.",
            "Let that one end first, or remove it.");
      }
      remove(name);
    }
    if (ids.put(name, subscription.id()) == null) {
      roster
          .published()
          .putIfAbsent(
              name, new ConsumerStatus(name, ConsumerStatus.State.STARTING, Optional.empty()));
      request(() -> roster.add(new Member(subscription.id(), name, mending, clock.getAsLong())));
    }
  }

  /** Adds a table of a pattern. Any namesake has been drained or dropped by then. */
  synchronized void succeed(Subscription table) {
    if (ids.getOrDefault(table.name(), table.id()) != table.id()) {
      remove(table.name());
    }
    add(table);
    request(() -> roster.get(table.id()).succeedsNamesakes());
  }

  /** Lets go of a subscription, from any thread. */
  synchronized void remove(String name) {
    if (following.remove(name)) {
      request(this::lookSoon);
    }
    Long id = ids.remove(name);
    if (id != null) {
      request(
          () -> {
            releases.flush();
            store.unclaim(List.of(id));
            merges.remove(roster.get(id));
            roster.remove(roster.get(id));
          });
    }
  }

  /** Has the reading thread do something before its next step, and look at the store after that. */
  void request(Runnable work) {
    requests.add(work);
    waiter.wake();
  }

  /** Asks for fewer and fuller batches rather than prompt ones. */
  void bePatient() {
    waiter.bePatient();
  }

  /** Ends a wait in {@link #await}, from any thread. */
  void wake() {
    waiter.wake();
  }

  /** Waits until there may be something new, but no longer than a limit. */
  void await(Duration limit) {
    long now = clock.getAsLong();
    Duration poll = now - lastChanges < POLL.multipliedBy(2).toNanos() ? POLL_WHILE_BUSY : POLL;
    waiter.await(
        Duration.ofNanos(Math.min(Math.min(limit.toNanos(), poll.toNanos()), nextLook - now)));
  }

  /**
   * Returns the next step, whose places are all that have moved since the last answer. A halt also
   * takes back the steps that have not been answered.
   */
  Step next() {
    boolean midway = !unanswered.isEmpty();
    // A look costs queries and a pass over all members, so a backlog is read without.
    if (!midway && (!requests.isEmpty() || clock.getAsLong() - nextLook >= 0)) {
      look();
      List<Member> moving = roster.where(member -> member.standing() == Standing.MOVING);
      if (!moving.isEmpty()) {
        return Step.Changes.none(moving.stream().map(this::beginMove).toList(), false);
      }
    }
    Step step = merges.next(midway);
    if (step instanceof Step.Changes changes) {
      lastChanges = changes.changes().isEmpty() ? lastChanges : clock.getAsLong();
      changes.moved().forEach(place -> unanswered.put(place.subscription(), place));
      return changes.withMoved(List.copyOf(unanswered.values()));
    } else if (step instanceof Step.Halt halt) {
      if (midway) {
        unanswered.clear();
        merges.restart(); // Half of a transaction must not count, so the others read it again.
      }
      tell(roster.get(halt.subscription()), member -> member.halt(halt));
      lookSoon();
    } else if (midway) {
      throw new IllegalStateException("An event lies inside a transaction");
    } else if (step instanceof Step.Event event && event.loss() != null) {
      Member member = roster.get(event.after().subscription());
      store.recordJump(member.row(), event.event().version(), Failures.passed(event.loss()));
      member.recorded(event.event().version());
    }
    return step;
  }

  /**
   * Answers a step: the host has all up to these places.
   *
   * @param durably whether the log may forget what lies before them
   */
  void advance(List<Bookmark> places, boolean durably) {
    unanswered.clear();
    List<Bookmark> rewinds = new ArrayList<>();
    boolean awaited = false;
    for (Bookmark place : places) {
      Member member = roster.get(place.subscription());
      awaited |= (durably && place.ended()) || member.standing() == Standing.MOVING;
      if (member.standing() == Standing.MOVING && member.move() instanceof Move.Rewind rewind) {
        rewinds.add(rewind.order());
      }
      if (member.advance(place) || durably) {
        release(member, place);
      }
      changed(member);
    }
    if (awaited) {
      releases.flush(); // Whoever sees that it has ended or gone back finds that in the store.
      rewinds.forEach(store::rewound);
    }
  }

  void release(Member member, Bookmark place) {
    member.released(place);
    releases.add(place);
  }

  void halt(Member member, Problem problem) {
    member.halt(problem);
    changed(member);
    lookSoon();
  }

  void setAside(Member member, Problem problem, Duration pause) {
    member.setAside(problem, clock.getAsLong() + pause.toNanos());
    changed(member);
  }

  /** Forgets all that has not been answered. Every member finds its place again. */
  void reset() {
    reset(false);
  }

  /** Forgets what it has read ahead, and looks at the store. No step may be unanswered. */
  void rescan() {
    merges.restart();
    lookSoon();
  }

  /** Returns whether a member has been given all up to a position, or is kept from reading. */
  boolean hasGiven(Member member, long position) {
    return unanswered.isEmpty() && (member.isAtRest() || merges.hasGiven(member, position));
  }

  /** Tells the host, and then the store, of each status that has changed. */
  void report() {
    roster.publish();
    roster.record();
  }

  /** Refuses further subscriptions if all that it has have ended, and returns whether they have. */
  synchronized boolean closeIfDrained() {
    closed |=
        requests.isEmpty()
            && !(roster.all().isEmpty() && following.isEmpty())
            && !following.expectsMore()
            && roster.all().stream().allMatch(member -> member.standing() == Standing.ENDED);
    return closed;
  }

  /** Stores the cursors if it can, gives up the claims, and shows why in the status. */
  void close(Problem why, boolean expected) {
    synchronized (this) {
      closed = true;
    }
    merges.restart();
    waiter.close();
    try {
      releases.flush();
    } finally {
      store.leave(Roster.ids(roster.all()));
      roster.close(why, expected);
    }
  }

  /** Takes in what the host and operators have asked, and does what the members wait for. */
  private void look() {
    do {
      for (Runnable request; (request = requests.peek()) != null; requests.remove()) {
        request.run();
      }
      following.look();
    } while (!requests.isEmpty());
    String present = store.presence();
    if (releases.foundClaimLost() || !present.equals(presence)) {
      reset(!present.equals(presence));
      presence = present;
    }
    nextLook = clock.getAsLong() + POLL.toNanos();
    store
        .changedAmong(roster::has)
        .forEach((id, seat) -> tell(roster.get(id), member -> member.see(seat)));
    confirmStops();
    admit(roster.where(member -> member.needsClaim(clock.getAsLong())));
    askForLoads();
    for (Member member : roster.where(Member::mayBeAtPause)) {
      store
          .pauseAt(member.row(), member.cursor())
          .ifPresent(cause -> tell(member, same -> member.pausedBy(cause)));
    }
    waiter.watch(merges.streams());
    roster.publish();
  }

  /** A stop is in the store, with its cursor, before the host hears of it and can act on it. */
  private void confirmStops() {
    List<Member> stopping = roster.where(member -> member.standing() == Standing.STOPPING);
    if (stopping.isEmpty()) {
      return;
    }
    releases.flush();
    Map<Long, Seat> seats = store.seats(Roster.ids(stopping));
    for (Member member : stopping) {
      tell(member, same -> member.see(seats.get(member.id)));
      if (member.standing() == Standing.STOPPING) {
        member.confirmStop(
            member.isAtGap()
                ? store.stopAfterDrop(member.row(), member.cursor())
                : Optional.empty());
        member.followReload();
      }
    }
    roster.record();
    roster.publish();
  }

  private void admit(List<Member> due) {
    if (due.isEmpty()) {
      return;
    }
    releases.flush(); // A member may go on from the store's cursor.
    Map<Long, Seat> seats = store.claim(Roster.ids(due), presence);
    for (Member member : due) {
      Seat seat = seats.get(member.id);
      tell(
          member,
          same -> member.claimed(seat, seat != null && store.holds(seat), clock.getAsLong()));
      roster.found(member, seat == null || seat.cursor() == null ? null : seat.cursor().report());
    }
    List<Member> claimed =
        due.stream().filter(member -> member.standing() == Standing.CLAIMED).toList();
    if (!claimed.isEmpty()) {
      place(claimed, seats);
    }
    if (due.stream().anyMatch(member -> member.standing() == Standing.STOPPING)) {
      lookSoon();
    }
  }

  private void place(List<Member> claimed, Map<Long, Seat> seats) {
    Map<String, String> kept = sinkCursors.of(claimed);
    Map<Registration, Bookmark> planned = new LinkedHashMap<>();
    for (Member member : claimed) {
      Seat seat = Objects.requireNonNull(seats.get(member.id));
      member
          .plan(seat, kept.get(member.name), gap -> store.nextLoad(member.row(), gap))
          .ifPresent(move -> planned.put(member.row(), move.to()));
      CursorRow orders = Objects.requireNonNull(seat.cursor());
      if (orders.resumeId() != 0) {
        store.resumed(member.id, orders.resumeId());
      }
    }
    Map<Long, Problem> problems = store.check(planned);
    for (Registration row : planned.keySet()) {
      Member member = roster.get(row.id());
      if (problems.containsKey(row.id()) && member.move() instanceof Move.Rewind rewind) {
        store.rewound(rewind.order()); // It cannot be carried out, and the stop says why.
      }
      tell(member, same -> member.checked(problems.get(row.id())));
    }
  }

  private Bookmark beginMove(Member member) {
    Bookmark to = member.move().to();
    if (member.move() instanceof Move.Jump jump) {
      long boundary = to.ended() ? to.position() : to.position() + 1;
      store.recordJump(member.row(), boundary, Failures.jump(jump));
      member.recorded(boundary);
    }
    return to;
  }

  /** A reload that is refused, as for a table that is not back yet, is asked for again later. */
  private void askForLoads() {
    boolean retry = clock.getAsLong() - nextReload >= 0;
    List<Member> due = roster.where(member -> member.needsReload(retry));
    if (!due.isEmpty()) {
      store.reloadOnce(due.stream().map(Member::row).toList());
      nextReload = clock.getAsLong() + reloadBackoff.next().toNanos();
    } else if (roster.all().stream().noneMatch(Member::lacksLoad)) {
      reloadBackoff.reset();
    }
  }

  private void reset(boolean claimsLapsed) {
    unanswered.clear();
    merges.restart();
    roster.all().forEach(member -> tell(member, same -> member.reset(claimsLapsed)));
    lookSoon();
  }

  private void lookSoon() {
    nextLook = clock.getAsLong();
  }

  private void tell(Member member, Consumer<Member> event) {
    event.accept(member);
    changed(member);
  }

  private void changed(Member member) {
    merges.update(member);
    roster.changed(member);
  }
}
