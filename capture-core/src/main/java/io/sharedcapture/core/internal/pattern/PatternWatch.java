package io.sharedcapture.core.internal.pattern;

import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.registry.Matching;
import io.sharedcapture.store.internal.registry.Patterns;
import io.sharedcapture.store.internal.registry.RegistryFeed;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The owner's thread that lists the source for each pattern: when a term begins, when a caller
 * asks, after each statement that the reader passes, and now and then for what no statement
 * announces. A statement only prompts a listing, so a crash loses nothing.
 */
public final class PatternWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PatternWatch.class);
  private static final Duration TICK = Duration.ofMillis(200);
  private static final Duration AGAIN = Duration.ofSeconds(1);
  private static final Duration LEAST_BETWEEN_WHOLE_LISTINGS = Duration.ofSeconds(30);
  private static final int REST_PER_WHOLE_LISTING = 50;

  /** A table that is missing for less than this may just be between its DROP and its CREATE. */
  private static final Duration GONE_AFTER = Duration.ofSeconds(2);

  private final WriteAccess store;
  private final Patterns patterns;
  private final Source source;
  private final TableName controlTable;
  private final ListenerWatch listeners;
  private final Timetable timetable = new Timetable();
  private final Worker worker = new Worker("patterns", true, this::run);

  /** For each pattern, since when each of its tables has waited for the reader or a consumer. */
  private final Map<Long, Map<TableName, Long>> unsettled = new HashMap<>();

  private List<PatternRow> live = List.of();
  private @Nullable RegistryFeed feed;
  private long readAt = -1;
  private volatile @Nullable Sql listing;
  private volatile boolean mayHaveListeners = true;

  public PatternWatch(WriteAccess store, Source source, TableName controlTable) {
    this.store = store;
    this.patterns = store.patterns();
    this.source = source;
    this.controlTable = controlTable;
    this.listeners = new ListenerWatch(store);
  }

  public void start() {
    timetable.prompt(Timetable.ALL, System.nanoTime());
    worker.start();
  }

  /**
   * Is told of each statement outside a transaction, on the reader's thread.
   *
   * @param databases those that it touched, in lower case; none if that is unknown. A grant touches
   *     the server's own
   */
  public void passed(Set<String> databases) {
    long now = System.nanoTime();
    (databases.isEmpty() || databases.contains("mysql") ? Set.of(Timetable.ALL) : databases)
        .forEach(database -> timetable.prompt(database, now));
  }

  /** Returns false once it is known that no listener runs. A new one waits for this to change. */
  public boolean mayHaveListeners() {
    return mayHaveListeners;
  }

  @Override
  public void close() {
    worker.requestStop();
    Sql open = listing;
    if (open != null) {
      open.abort();
    }
    worker.stop();
  }

  private void run() {
    boolean failing = false;
    long took;
    do {
      long began = System.nanoTime();
      try {
        round();
        failing = false;
      } catch (RuntimeException | Error e) {
        if (!failing && !worker.isStopping()) {
          LOG.warn("The patterns could not be followed, and will be again: {}", e.toString());
        }
        failing = true;
        timetable.prompt(Timetable.ALL, System.nanoTime());
        worker.pause(AGAIN);
      }
      // While statements keep coming, as in a migration of every tenant, it rests as long as it
      // works.
      took = Math.min(System.nanoTime() - began, AGAIN.toNanos());
    } while (worker.pause(TICK.plusNanos(took)));
  }

  private void round() {
    readRegistry();
    listeners.tend(live);
    long began = System.nanoTime();
    Timetable.Due due = timetable.take(began);
    Set<String> all = Set.of(Timetable.ALL);
    try {
      for (PatternRow pattern : live) {
        if (pattern.asked() != 0) {
          list(pattern, new Timetable.Due(all, all));
        } else if (!due.databases().isEmpty()) {
          // A problem may have been in any database.
          list(pattern, pattern.problem() == null ? due : new Timetable.Due(all, due.prompted()));
        }
      }
    } finally {
      closeConnection();
    }
    long took = System.nanoTime() - began;
    if (due.databases().contains(Timetable.ALL)) {
      timetable.lookBy(
          Timetable.ALL,
          began + Math.max(LEAST_BETWEEN_WHOLE_LISTINGS.toNanos(), REST_PER_WHOLE_LISTING * took));
    }
  }

  private void readRegistry() {
    if (feed == null) {
      feed = store.feedFromNow();
    }
    for (Registration row : feed.poll()) {
      if ((!row.isCapturing() || row.isPaused()) && !live.isEmpty()) {
        timetable.lookBy(row.request().table().database(), System.nanoTime());
      }
    }
    if (readAt != feed.version()) {
      live = patterns.all().stream().filter(PatternRow::isLive).toList();
      mayHaveListeners = live.stream().anyMatch(PatternRow::isListeners);
      unsettled.keySet().retainAll(live.stream().map(PatternRow::id).toList());
      readAt = feed.version();
    }
  }

  private void list(PatternRow pattern, Timetable.Due due) {
    List<TableName> tables;
    try {
      tables = new ArrayList<>(pattern.tables().tablesOn(connection(), due::has));
    } catch (SQLException e) {
      Problem why =
          new Problem(
              Reason.SOURCE_UNAVAILABLE,
              "The source's tables cannot be listed, with error "
                  + e.getErrorCode()
                  + " ("
                  + e.getSQLState()
                  + ").",
              "It is being retried. New tables join once it works.");
      if (!worker.isStopping()) {
        patterns.report(pattern, why);
      }
      throw new CaptureException(why, e);
    }
    tables.remove(controlTable);
    long now = System.nanoTime();
    Map<TableName, Long> since = unsettled.computeIfAbsent(pattern.id(), id -> new HashMap<>());
    Set<TableName> waiting =
        patterns.match(
            new Matching.Found(
                pattern,
                due::has,
                tables,
                due::wasPrompted,
                table -> now - since.getOrDefault(table, now) >= GONE_AFTER.toNanos()));
    since.keySet().removeIf(table -> due.has(table.database()) && !waiting.contains(table));
    for (TableName table : waiting) {
      since.putIfAbsent(table, now);
      timetable.lookBy(table.database(), now + AGAIN.toNanos());
    }
  }

  private Connection connection() throws SQLException {
    Sql open = listing;
    if (open == null) {
      open = new Sql(source.connect());
      listing = open;
    }
    return open.connection();
  }

  private void closeConnection() {
    Sql open = listing;
    listing = null;
    try {
      if (open != null) {
        open.connection().close();
      }
    } catch (SQLException e) {
      LOG.debug("The connection for listing did not close cleanly", e);
    }
  }
}
