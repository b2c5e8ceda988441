package io.sharedcapture.store.internal.reading;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.registry.Patterns;
import io.sharedcapture.store.internal.registry.RegistryFeed;
import io.sharedcapture.store.internal.scan.CursorCheck;
import io.sharedcapture.store.internal.scan.Ends;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.store.internal.threads.Signals;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All that one reader asks of the store. Its writes take effect only while it holds the claim. */
public final class ReadAccess {
  private final Storage store;
  private final Presence presence;
  private final Succession succession;
  private final long reader;
  private @Nullable RegistryFeed feed;

  /** With an identity, its claims displace those of earlier readers that had the same. */
  public ReadAccess(Storage store, Presence presence, @Nullable String identity) {
    this.succession = new Succession(identity);
    this.reader = succession.runner();
    this.presence = presence;
    this.store = store;
  }

  /** Keeps this process's claims alive until {@link #leave}, and returns where to wait for news. */
  public Signals.Waiter enter() {
    presence.enter();
    return store.signals().newWaiter();
  }

  /** Gives up the claims. If the store cannot be told, all of this process's claims lapse. */
  public void leave(Collection<Long> ids) {
    try {
      unclaim(ids);
    } catch (CaptureException e) {
      presence.close();
    } finally {
      presence.leave();
    }
  }

  /** Returns the name under which this process claims. A new one means that claims have lapsed. */
  public String presence() {
    return presence.lock();
  }

  public Root root() {
    return store.use(tables -> tables.root().read());
  }

  /**
   * Returns a number that changes whenever this process changes a subscription or gives an order.
   */
  public long localChanges() {
    return store.signals().registryChanges();
  }

  /** Returns the present seats of those subscriptions that have changed since the last call. */
  public Map<Long, Seat> changedAmong(Predicate<Long> isWanted) {
    if (feed == null) {
      feed = new RegistryFeed(store, root().registryVersion());
    }
    long before = feed.version();
    try {
      return seats(feed.poll().stream().map(Registration::id).filter(isWanted).toList());
    } catch (RuntimeException e) {
      feed = new RegistryFeed(store, before);
      throw e;
    }
  }

  public Patterns patterns() {
    return new Patterns(store);
  }

  /** Returns the seats of these subscriptions. One that was dropped may have none. */
  public Map<Long, Seat> seats(Collection<Long> ids) {
    return ids.isEmpty() ? Map.of() : store.snapshot(tables -> seats(tables, ids));
  }

  /** Claims those of these subscriptions that no live process has, and returns all their seats. */
  public Map<Long, Seat> claim(Collection<Long> ids, String lock) {
    store.use(tables -> succession.claim(tables.cursors(), ids, lock));
    return seats(ids);
  }

  public boolean holds(Seat seat) {
    return seat.cursor() != null && seat.cursor().runner() == reader;
  }

  /** Returns whether nobody else can have taken any of these subscriptions over. */
  public boolean stillHolds(Collection<Long> ids) {
    return store.use(tables -> tables.cursors().find(ids)).values().stream()
            .filter(row -> row.runner() == reader && row.consumed())
            .count()
        == ids.size();
  }

  public void unclaim(Collection<Long> ids) {
    store.use(tables -> tables.cursors().unclaim(ids, reader));
  }

  /** Returns, by subscription, why reading cannot go on from these places, where it cannot. */
  public Map<Long, Problem> check(Map<Registration, Bookmark> places) {
    return store.snapshot(tables -> CursorCheck.all(tables, places));
  }

  /** Returns a scan from these places. It holds no connection between its steps. */
  public LogScan scan(Collection<LogScan.Start> starts, LogScan.Limits limits) {
    return new LogScan(store, starts, limits);
  }

  /**
   * Returns a scan for a reader that waits for news, which takes this process's own commits from
   * memory.
   */
  public LogScan follow(Collection<LogScan.Start> starts, LogScan.Limits limits) {
    return new LogScan(store, store.signals().recentCommits(), starts, limits);
  }

  /** Returns the place after all that the log now holds for a subscription. */
  public Bookmark head(long id) {
    return store.snapshot(
        tables -> {
          Registration row = tables.subscriptions().find(List.of(id)).get(0);
          return new Ends(tables, row).head();
        });
  }

  /** Returns where the first load after a cursor begins, if the log still has that place. */
  public Optional<Bookmark> nextLoad(Registration row, Bookmark cursor) {
    return store.snapshot(tables -> new Ends(tables, row).nextLoad(cursor));
  }

  /** Returns what {@link Ends#stopAfterDrop} does. */
  public Optional<Bookmark> stopAfterDrop(Registration row, Bookmark cursor) {
    return row.isLive()
        ? Optional.empty()
        : store.snapshot(tables -> new Ends(tables, row).stopAfterDrop(cursor));
  }

  /** Puts on record that a subscription goes on at a boundary without what lies before that. */
  public void recordJump(Registration row, long boundary, String note) {
    store.use(tables -> tables.cursors().addSkip(row, boundary, note, tables.root().read().now()));
  }

  /** Stores cursors, and returns whether this reader still had all of their subscriptions. */
  public boolean release(Collection<Bookmark> places) {
    return store.use(tables -> tables.cursors().release(places, reader));
  }

  /** Stores the cursor of a subscription that nobody has claimed, unless a later one is there. */
  public void releaseUnclaimed(Bookmark place) {
    store.use(tables -> tables.cursors().releaseUnclaimed(place));
  }

  /** Keeps what follows these places for a time, whatever is released. It needs no claim. */
  public void hold(String name, Collection<Bookmark> places, Duration time) {
    new NamedHolds(store).hold(name, places, time);
  }

  public void endHold(String name) {
    new NamedHolds(store).end(name);
  }

  /** Counts the live changes that the log has after these places. */
  public long changesAfter(Collection<LogScan.Start> places) {
    List<Long> streams =
        places.stream().map(place -> place.subscription().range().stream()).toList();
    Map<Long, Chain> chains = store.use(tables -> tables.streams().find(streams));
    long changes = 0;
    for (LogScan.Start place : places) {
      Chain chain = chains.get(place.subscription().range().stream());
      changes += chain == null ? 0 : Math.max(0, chain.changes() - place.cursor().changes());
    }
    return changes;
  }

  /** Shows operators in any process what keeps these subscriptions back; null for nothing. */
  public void report(Collection<Long> ids, CursorRow.@Nullable Report report) {
    store.use(tables -> tables.cursors().report(ids, reader, report));
  }

  public void rewound(Bookmark to) {
    store.use(tables -> tables.cursors().rewound(to));
  }

  public void resumed(long id, long resumeId) {
    store.use(tables -> tables.cursors().resumed(id, resumeId));
  }

  /** Asks for a reload of these subscriptions, unless one has had it or has a request pending. */
  public void reloadOnce(Collection<Registration> seen) {
    new Intents(store).reloadOnce(seen);
  }

  /** Returns what {@link Ends#pauseAt} does. */
  public Optional<Problem> pauseAt(Registration row, Bookmark cursor) {
    return store.snapshot(tables -> new Ends(tables, row).pauseAt(cursor));
  }

  private static Map<Long, Seat> seats(Tables tables, Collection<Long> ids) {
    List<Registration> rows = tables.subscriptions().find(ids);
    Map<Long, CursorRow> cursors = tables.cursors().find(ids);
    Map<Long, Set<Long>> skips = tables.cursors().skips(ids);
    Map<Long, Link> starts =
        tables.frames().links(rows.stream().map(row -> row.range().startFrame()).toList());
    Map<Long, Seat> seats = new HashMap<>();
    for (Registration row : rows) {
      Link start = starts.get(row.range().startFrame());
      seats.put(
          row.id(),
          new Seat(
              row,
              cursors.get(row.id()),
              skips.getOrDefault(row.id(), Set.of()),
              start == null ? null : Bookmark.before(start.header(), row.generation())));
    }
    return seats;
  }
}
