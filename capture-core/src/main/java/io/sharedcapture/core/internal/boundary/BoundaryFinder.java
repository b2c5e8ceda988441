package io.sharedcapture.core.internal.boundary;

import io.sharedcapture.core.internal.reader.Boundaries;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.registry.RegistryFeed;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.threads.Backoff;
import io.sharedcapture.store.internal.threads.Signals;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The owner's thread that finds every pending intent a place in the binlog, whichever process saved
 * it, and hands that to the reader. A place lasts as long as the term: the next one takes another.
 */
public final class BoundaryFinder implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BoundaryFinder.class);
  private static final Duration POLL = Duration.ofMillis(200);
  private static final int FAILURES_BEFORE_GIVING_UP = 4;
  private static final String ANSWERED_LATER =
      "Changes keep flowing, and the request is answered when that is over.";
  private static final int INTENTS_PER_TRANSACTION = 250;

  private final WriteAccess store;
  private final Boundaries boundaries;
  private final TableName controlTable;
  private final SourceFacts source;
  private final ControlConnection connection;
  private final LongConsumer dropped;
  private final Consumer<Throwable> failed;
  private final RegistryFeed feed;
  private final Signals.Waiter waiter;
  private final Worker worker = new Worker("boundaries", true, this::run);
  private final Map<Long, Registration> unplaced = new LinkedHashMap<>();

  /** For each subscription, the intent that has been handed to the reader. */
  private final Map<Long, Registration> placed = new HashMap<>();

  /** Intents whose definitions the reader has found outdated. */
  private final Queue<Registration> returned = new ConcurrentLinkedQueue<>();

  private volatile long seenVersion;
  private int failures;

  /**
   * Creates the thread.
   *
   * @param dropped is told of each subscription that has been dropped
   * @param failed is told of a failure that must end the owner's term
   */
  public BoundaryFinder(
      WriteAccess store,
      Boundaries boundaries,
      TableName controlTable,
      SourceFacts source,
      ControlConnection connection,
      LongConsumer dropped,
      Consumer<Throwable> failed) {
    this.store = store;
    this.boundaries = boundaries;
    this.controlTable = controlTable;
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
        LOG.warn("Requests could not be answered, and will be tried again: {}", e.getMessage());
      } else if (SqlErrors.lacksConnection(e)) {
        // The reader's own connection may be the last that the source has to give.
        store
            .intents()
            .holdRequests(
                unplaced.keySet(),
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
    for (Registration intent; (intent = returned.poll()) != null; ) {
      if (placed.remove(intent.id(), intent)) {
        unplaced.putIfAbsent(intent.id(), intent);
      }
    }
    if (unplaced.isEmpty()) {
      connection.closeIfIdle();
      waiter.await(POLL);
    } else if (connection.isReady() && !answerSome()) {
      waiter.await(POLL);
    }
  }

  /** Returns false if a lock kept it from answering any. */
  private boolean answerSome() throws SQLException {
    List<Registration> intents = unplaced.values().stream().limit(INTENTS_PER_TRANSACTION).toList();
    Sealing.Result result;
    try {
      result =
          connection.useTables(
              failures, sql -> sql.transaction("START TRANSACTION", same -> place(sql, intents)));
    } catch (SQLException e) {
      if (!SqlErrors.isLockTimeout(e)) {
        throw e;
      }
      return false;
    } finally {
      boundaries.serve();
    }
    result.refused().forEach(store.intents()::refuse);
    result.refused().keySet().forEach(intent -> unplaced.remove(intent.id()));
    // The first that is left found its table locked, and lets the others go first.
    intents.stream()
        .filter(intent -> unplaced.containsKey(intent.id()))
        .findFirst()
        .ifPresent(intent -> unplaced.put(intent.id(), unplaced.remove(intent.id())));
    return !result.boundaries().isEmpty() || !result.refused().isEmpty();
  }

  /** The reader has the place before the locks go, so DDL that waits for them cannot outdate it. */
  private Sealing.Result place(Sql sql, List<Registration> intents) throws SQLException {
    Sealing.Result result = new Sealing(sql, controlTable, source).read(intents);
    Set<Registration> answered = result.boundaries().keySet();
    if (!answered.isEmpty()) {
      var unused =
          boundaries
              .post(List.copyOf(result.boundaries().values()), BinlogStatus.present(sql))
              .thenAccept(set -> takeBack(set ? Set.of() : answered));
      answered.forEach(intent -> placed.put(intent.id(), intent));
      answered.forEach(intent -> unplaced.remove(intent.id()));
    }
    return result;
  }

  private void takeBack(Set<Registration> intents) {
    if (returned.addAll(intents)) {
      waiter.wake();
    }
  }

  private void note(Registration row) {
    Registration handedOver = placed.get(row.id());
    if (row.operation().kind() == Registration.Operation.Kind.NONE) {
      unplaced.remove(row.id());
      placed.remove(row.id());
    } else if (handedOver == null || !row.awaits(handedOver.operation().id())) {
      unplaced.put(row.id(), row);
    }
    if (row.phase() == Registration.Phase.DROPPED) {
      dropped.accept(row.id());
    }
  }
}
