package io.sharedcapture.source.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ChangeHandler;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.registry.PatternFeed;
import io.sharedcapture.store.internal.registry.Patterns;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.StaleScanException;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.Registration;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One listener's place in the log, in memory. Its tables are those of a pattern that lasts as long
 * as its process. It claims and releases nothing. Whenever it cannot go on from where it is, it
 * goes on from the log's head and owes its host a reset. One thread at a time calls it.
 */
final class Listening {
  private static final Logger LOG = LoggerFactory.getLogger(Listening.class);
  private static final Duration START_WAIT = Duration.ofMinutes(1);
  private static final Duration READER_CHECK = Duration.ofSeconds(2);

  private final ReadAccess store;
  private final Patterns patterns;
  private final TablePattern tables;
  private final ChangeHandler handler;
  private final Runnable reset;

  /** By subscription's name, where each table that is being read goes on. */
  private final Map<String, LogScan.Start> places = new HashMap<>();

  private final Map<Long, String> names = new HashMap<>();
  private final Map<String, Problem> refusals = new TreeMap<>();
  private PatternRow pattern;
  private PatternFeed feed;
  private @Nullable LogScan scan;
  private boolean owesReset;
  private long nextLook = System.nanoTime();
  private long nextReaderCheck = System.nanoTime();
  private @Nullable Problem ofReader;

  Listening(ReadAccess store, TablePattern tables, ChangeHandler handler, Runnable reset) {
    this.store = store;
    this.patterns = store.patterns();
    this.tables = tables;
    this.handler = handler;
    this.reset = reset;
    this.pattern = patterns.listen(tables, store.presence(), START_WAIT);
    this.feed = patterns.feed(pattern.id());
  }

  /** Returns once it has a place in each table. */
  void awaitStart() {
    patterns.awaitTables(pattern, START_WAIT);
    look();
    owesReset = false;
    if (!tables.hasWildcard() && places.isEmpty()) {
      throw new CaptureException(
          refusals.values().stream().findFirst().orElseGet(this::notFound), null);
    }
  }

  /**
   * Takes a step, and returns whether there may be more at once. After a failure, call it again.
   */
  boolean step() {
    try {
      if (System.nanoTime() - nextLook >= 0) {
        look();
      }
      if (owesReset) {
        reset.run();
        owesReset = false;
      }
      if (scan == null) {
        scan = store.scan(places.values(), ReadSettings.defaults().limits());
      }
      return !places.isEmpty() && take(scan.next(Long.MAX_VALUE));
    } catch (StaleScanException e) {
      scan = null;
      return true;
    } catch (RuntimeException | Error e) {
      startOver();
      throw e;
    }
  }

  Set<Long> streams() {
    return places.values().stream()
        .map(place -> place.subscription().range().stream())
        .collect(Collectors.toSet());
  }

  Optional<Problem> problem() {
    return Optional.ofNullable(ofReader)
        .or(() -> Optional.ofNullable(pattern.problem()))
        .or(() -> refusals.values().stream().findFirst())
        .or(
            () ->
                !tables.hasWildcard() && places.isEmpty()
                    ? Optional.of(notFound())
                    : Optional.empty());
  }

  void close() {
    patterns.drop(pattern.id());
  }

  private void look() {
    String lock = store.presence();
    if (!lock.equals(pattern.listenerLock())) {
      patterns.renew(pattern, lock);
    }
    Optional<PatternFeed.News> news = feed.poll();
    if (news.isPresent() && news.get().pattern() == null) {
      // It was taken for dead. Where others have kept a table's subscription, it has missed
      // nothing.
      pattern = patterns.listen(tables, lock, START_WAIT);
      feed = patterns.feed(pattern.id());
    } else {
      news.ifPresent(this::see);
    }
    if (System.nanoTime() - nextReaderCheck >= 0) {
      ofReader = patterns.readerProblem().orElse(null);
      nextReaderCheck = System.nanoTime() + READER_CHECK.toNanos();
    }
    nextLook = System.nanoTime() + MergingReader.POLL.toNanos();
  }

  private void see(PatternFeed.News news) {
    pattern = Objects.requireNonNull(news.pattern());
    if (news.whole() && pattern.phase() != PatternRow.Phase.WAITING) {
      Set<String> present =
          news.tables().stream().map(Registration::name).collect(Collectors.toSet());
      refusals.keySet().retainAll(present);
      List.copyOf(places.keySet()).stream()
          .filter(name -> !present.contains(name))
          .forEach(this::lose);
    }
    for (Registration row : news.tables()) {
      LogScan.Start place = places.get(row.name());
      Problem problem = row.problem();
      if (problem == null) {
        refusals.remove(row.name());
      } else if (!problem.equals(refusals.put(row.name(), problem))) {
        LOG.warn("A listener gets no changes of {}: {}", row.request().table(), problem);
      }
      if (row.isCapturing() && (place == null || place.subscription().id() != row.id())) {
        moveTo(new LogScan.Start(row, store.head(row.id()), Set.of()));
        owesReset = true;
      } else if (row.isCapturing()
          && Objects.requireNonNull(place).subscription().range().stream()
              != row.range().stream()) {
        moveTo(new LogScan.Start(row, place.cursor(), Set.of()));
      }
    }
  }

  private boolean take(Step step) {
    if (step instanceof Step.Changes changes) {
      owesReset |= !changes.cascades().isEmpty();
      changes.changes().forEach(this::hand);
      changes.moved().forEach(this::reach);
      return !changes.exhausted() || owesReset;
    } else if (step instanceof Step.Event next) {
      owesReset = true;
      reach(next.after());
    } else {
      lose(Objects.requireNonNull(names.get(((Step.Halt) step).subscription())));
      startOver();
    }
    return true;
  }

  private void hand(Change change) {
    try {
      handler.handle(change);
    } catch (Exception e) {
      if (!owesReset) {
        LOG.warn("A listener failed on {}, and is told to reset", change, e);
      }
      owesReset = true;
    }
  }

  private void reach(Bookmark cursor) {
    places.computeIfPresent(
        names.get(cursor.subscription()),
        (name, place) -> new LogScan.Start(place.subscription(), cursor, Set.of()));
  }

  private void moveTo(LogScan.Start place) {
    LogScan.Start old = places.put(place.subscription().name(), place);
    if (old != null) {
      names.remove(old.subscription().id());
    }
    names.put(place.subscription().id(), place.subscription().name());
    scan = null;
  }

  private void lose(String name) {
    LogScan.Start place = places.remove(name);
    if (place != null) {
      names.remove(place.subscription().id());
      scan = null;
      owesReset = true;
    }
  }

  private void startOver() {
    scan = null;
    feed.startOver();
    nextLook = System.nanoTime();
  }

  private Problem notFound() {
    return new Problem(
        Reason.TABLE_NOT_FOUND,
        "The table " + tables + " does not exist, is a view, or the account cannot see it.",
        "Check the name, and that the account has SELECT on it.");
  }
}
