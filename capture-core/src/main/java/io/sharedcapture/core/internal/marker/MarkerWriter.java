package io.sharedcapture.core.internal.marker;

import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.registry.RegistryFeed;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.threads.Backoff;
import io.sharedcapture.store.internal.threads.Signals;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The owner's thread that writes a marker for every pending intent, whichever process saved it. A
 * marker whose commit is in doubt is written again: the reader heeds only the first.
 */
public final class MarkerWriter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MarkerWriter.class);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int FAILURES_BEFORE_GIVING_UP = 4;
  private static final String ANSWERED_LATER =
      "Changes keep flowing, and the request is answered when that is over.";
  private static final int INTENTS_PER_TRANSACTION = 250;

  private final WriteAccess store;
  private final ControlTable control;
  private final SourceFacts source;
  private final ControlConnection connection;
  private final LongConsumer dropped;
  private final Consumer<Throwable> failed;
  private final RegistryFeed feed;
  private final Signals.Waiter waiter;
  private final Worker worker = new Worker("markers", true, this::run);
  private final Map<Long, Registration> unmarked = new LinkedHashMap<>();

  /** For each subscription, the operation whose marker is known to have committed. */
  private final Map<Long, Long> marked = new HashMap<>();

  private volatile long seenVersion;
  private int failures;

  /**
   * Creates the thread.
   *
   * @param dropped is told of each subscription that has been dropped
   * @param failed is told of a failure that must end the owner's term
   */
  public MarkerWriter(
      WriteAccess store,
      ControlTable control,
      SourceFacts source,
      ControlConnection connection,
      LongConsumer dropped,
      Consumer<Throwable> failed) {
    this.store = store;
    this.control = control;
    this.source = source;
    this.connection = connection;
    this.dropped = dropped;
    this.failed = failed;
    this.feed = store.feed();
    this.waiter = store.newWaiter();
  }

  public void start() {
    worker.start();
  }

  /** Returns the registry version up to which every drop has been passed on. */
  public long seenVersion() {
    return seenVersion;
  }

  @Override
  public void close() {
    worker.requestStop();
    waiter.wake();
    connection.abort();
    worker.stop();
    waiter.close();
  }

  private void run() {
    Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));

    try (connection) {
      while (!worker.isStopping()) {
        try {
          if (tryRound()) {
            backoff.reset();
          } else {
            worker.pause(backoff.next());
          }
        } catch (CaptureException e) {
          if (e.reason() != Reason.STORE_UNAVAILABLE) {
            throw e;
          }
          worker.pause(backoff.next()); // The reader's own connection tells if the store is gone.
        }
      }
    } catch (RuntimeException | Error e) {
      failed.accept(e);
    }
  }

  /** Returns false if the source failed it. */
  private boolean tryRound() {
    try {
      round();
      failures = 0;
      return true;
    } catch (SQLException e) {
      connection.close();
      if (worker.isStopping()) {
        return false;
      }
      if (++failures < FAILURES_BEFORE_GIVING_UP) {
        LOG.warn("Markers could not be written, and will be again: {}", e.getMessage());
      } else if (SqlErrors.lacksConnection(e)) {
        // The reader's own connection may be the last that the source has to give.
        store
            .intents()
            .holdRequests(
                unmarked.keySet(),
                new Problem(
                    Reason.SOURCE_BUSY,
                    "The source gives the reader no second connection, with error "
                        + e.getErrorCode()
                        + " ("
                        + e.getSQLState()
                        + "). It may be at its limit of connections.",
                    ANSWERED_LATER));
      } else {
        failed.accept(e); // The next term's checks mend the cause or name it.
      }
      return false;
    }
  }

  private void round() throws SQLException {
    feed.poll().forEach(this::note);
    seenVersion = feed.version();
    if (unmarked.isEmpty()) {
      connection.closeIfIdle();
      waiter.await(POLL);
    } else if (connection.isReady()) {
      List<Registration> intents =
          unmarked.values().stream().limit(INTENTS_PER_TRANSACTION).toList();
      Sealing.Result result;
      try {
        result = connection.useTables(failures, sql -> Sealing.run(sql, control, source, intents));
      } catch (SQLException e) {
        if (!SqlErrors.isLockTimeout(e)) {
          throw e;
        }
        store.intents().holdRequests(unmarked.keySet(), control.locked(ANSWERED_LATER));
        worker.pause(POLL);
        return;
      }
      result.marked().forEach(intent -> marked.put(intent.id(), intent.operation().id()));
      result.refused().forEach(store.intents()::refuse);
      result.marked().forEach(intent -> unmarked.remove(intent.id()));
      result.refused().keySet().forEach(intent -> unmarked.remove(intent.id()));
      // The first that is left found its table locked, and lets the others go first.
      intents.stream()
          .filter(intent -> unmarked.containsKey(intent.id()))
          .findFirst()
          .ifPresent(intent -> unmarked.put(intent.id(), unmarked.remove(intent.id())));
      if (result.marked().isEmpty() && result.refused().isEmpty()) {
        waiter.await(POLL);
      }
    }
  }

  private void note(Registration row) {
    if (row.operation().kind() == Registration.Operation.Kind.NONE) {
      unmarked.remove(row.id());
      marked.remove(row.id());
    } else if (!isMarked(row)) {
      unmarked.put(row.id(), row);
    }
    if (row.phase() == Registration.Phase.DROPPED) {
      dropped.accept(row.id());
    }
  }

  private boolean isMarked(Registration row) {
    return marked.getOrDefault(row.id(), 0L) == row.operation().id();
  }
}
