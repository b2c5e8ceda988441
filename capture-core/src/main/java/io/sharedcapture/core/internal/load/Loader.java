package io.sharedcapture.core.internal.load;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.Visibility;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that reads one chunk after another: it opens a window, waits until the source shows all
 * that came before, reads the rows, and has the window closed at the binlog's end.
 */
final class Loader {
  private static final Logger LOG = LoggerFactory.getLogger(Loader.class);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration REST_AFTER_FAILURE = Duration.ofMillis(500);
  private static final int FAILURES_BEFORE_HELD = 20;
  private static final int VOID_CHUNKS_BEFORE_HELD = 3;
  private static final int WAITS_BEFORE_HELD = 3;
  private static final int TURNS_WITHOUT_ROOM_BEFORE_HELD = 30;
  private static final Duration PAUSE_WITHOUT_ROOM = Duration.ofMillis(10);
  private static final Duration REST_WHEN_HELD = Duration.ofSeconds(10);

  private final WriteAccess store;
  private final ActiveLoads loads;
  private final LoadAllowance allowance;
  private final Windows windows;
  private final Visibility visibility;
  private final ControlConnection connection;
  private final Consumer<Throwable> failed;
  private final Worker worker = new Worker("load", true, this::run);
  private int lastError;

  Loader(
      WriteAccess store,
      ActiveLoads loads,
      LoadAllowance allowance,
      Windows windows,
      Visibility visibility,
      ControlConnection connection,
      Consumer<Throwable> failed) {
    this.store = store;
    this.loads = loads;
    this.allowance = allowance;
    this.windows = windows;
    this.visibility = visibility;
    this.connection = connection;
    this.failed = failed;
  }

  Worker worker() {
    return worker;
  }

  void requestStop() {
    worker.requestStop();
    connection.abort();
  }

  private void run() {
    try (connection) {
      while (!worker.isStopping()) {
        Optional<Attempt> attempt = loads.begin(POLL);
        if (attempt.isPresent()) {
          loads.end(attempt.get(), attemptOrRest(attempt.get()));
        } else {
          connection.closeIfIdle();
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      failed.accept(e);
    }
  }

  /** A full heap or a busy store stops this load for a while, and not the reader. */
  private Duration attemptOrRest(Attempt attempt) throws InterruptedException {
    try {
      return attempt(attempt);
    } catch (RuntimeException | Error e) {
      connection.close();
      if (Heap.ranOut(e)) {
        return holdForHeap(attempt.load());
      } else if (e instanceof CaptureException known
          && known.reason() == Reason.STORE_UNAVAILABLE) {
        return REST_AFTER_FAILURE; // The reader's own connection tells if the store is gone.
      }
      throw e;
    }
  }

  private Duration holdForHeap(Load load) {
    store
        .intents()
        .holdLoad(load.subscription(), Heap.tooSmallFor("A row of " + load.schema().name()));
    return REST_WHEN_HELD;
  }

  /** Makes an attempt, and returns how long its load should rest afterwards. */
  private Duration attempt(Attempt attempt) throws InterruptedException {
    Load load = attempt.load();
    LoadAllowance.Room room = allowance.room(load.subscription());
    if (room != LoadAllowance.Room.ENOUGH) {
      if (room == LoadAllowance.Room.LOG_TOO_FULL
          && load.countTurnWithoutRoom() == TURNS_WITHOUT_ROOM_BEFORE_HELD) {
        store.intents().holdLoad(load.subscription(), allowance.logTooFull(load));
      }
      worker.pause(PAUSE_WITHOUT_ROOM); // Thousands of loads may be waiting for their turn to ask.
      return POLL;
    }
    if (!worker.pause(allowance.book())) {
      return Duration.ZERO;
    }
    Optional<Present> afterReading = Optional.empty();
    try {
      Optional<ResumePoint> opened = await(windows.open(attempt));
      if (opened.isEmpty() || !connection.isReady() || !awaitVisible(load, opened.get())) {
        return Duration.ZERO;
      }
      afterReading = Optional.of(connection.useTables(load.failures(), sql -> read(sql, attempt)));
    } catch (SQLException e) {
      connection.close();
      return Heap.ranOut(e) ? holdForHeap(load) : afterFailure(load, e);
    } catch (CaptureException e) {
      if (e.reason() != Reason.TABLE_UNSUPPORTED && e.reason() != Reason.OUT_OF_MEMORY) {
        throw e;
      }
      connection.close();
      store.intents().holdLoad(load.subscription(), e.problem());
      return REST_WHEN_HELD;
    } finally {
      if (afterReading.isEmpty()) {
        windows.discard(attempt);
      }
    }
    lastError = 0;
    attempt.setRereading(point -> readAgain(attempt, point));
    if (!await(windows.close(attempt, afterReading.get())).orElse(true)
        && loads.isCurrent(load)
        && load.countVoidChunk() >= VOID_CHUNKS_BEFORE_HELD) {
      hold(
          load,
          Reason.LOAD_DELAYED,
          "The load of "
              + load.schema().name()
              + " keeps reading one chunk again, because very large transactions, or cascades that update its rows, end while it is read.",
          "It goes on between two of them. Space them out, or make loadChunk smaller.");
    }
    return Duration.ZERO;
  }

  /** Has the status show why a load waits, until its next chunk is stored. */
  private void hold(Load load, Reason reason, String detail, String remedy) {
    store.intents().holdLoad(load.subscription(), new Problem(reason, detail, remedy));
  }

  /** Waits for the reader, and returns empty if the term ends first. */
  private <T> Optional<T> await(CompletableFuture<T> result) throws InterruptedException {
    while (!worker.isStopping()) {
      try {
        return Optional.of(result.get(POLL.toNanos(), TimeUnit.NANOSECONDS));
      } catch (TimeoutException notYet) {
        synchronized (this) {
          connection.closeIfIdle();
        }
      } catch (ExecutionException e) {
        throw new IllegalStateException(e);
      }
    }
    return Optional.empty();
  }

  /** A row that is read earlier can be older than a change that the window has not seen. */
  private boolean awaitVisible(Load load, ResumePoint opened) throws SQLException {
    for (int waits = 0; waits < WAITS_BEFORE_HELD; waits++) {
      if (connection.use(sql -> visibility.await(sql, opened))) {
        return true;
      }
    }
    store.intents().holdLoad(load.subscription(), Visibility.UNCOMMITTED);
    return false;
  }

  /** The thread that closes the window calls this, while the loader's waits for that. */
  private synchronized Optional<Chunk> readAgain(Attempt attempt, ResumePoint point) {
    Load load = attempt.load();
    Chunk first = Objects.requireNonNull(attempt.chunk());
    try {
      return connection.isReady() && connection.use(sql -> visibility.await(sql, point))
          ? connection.useTables(
              load.failures(),
              sql ->
                  new ChunkReader(load.schema())
                      .readAgain(sql.connection(), load.resumeToken(), first))
          : Optional.empty();
    } catch (SQLException | CaptureException e) {
      connection.close();
      return Optional.empty(); // The next attempt meets the cause, if it lasts.
    }
  }

  private Present read(Sql sql, Attempt attempt) throws SQLException {
    Load load = attempt.load();
    Chunk chunk =
        new ChunkReader(load.schema())
            .read(
                sql.connection(),
                load.resumeToken(),
                allowance.chunkRows(),
                allowance.chunkBytes());
    attempt.setChunk(chunk);
    return BinlogStatus.present(sql);
  }

  /**
   * Most failures are DDL that the reader has yet to reach, and that will end or reseal the load.
   */
  private Duration afterFailure(Load load, SQLException e) {
    if (SqlErrors.isDenied(e)) {
      hold(
          load,
          Reason.TABLE_NOT_FOUND,
          "The source account can no longer read " + load.schema().name() + ", so its load waits.",
          "Grant it SELECT on that table again.");
    } else if (e.getErrorCode() == MysqlErrorNumbers.ER_WARN_ALLOWED_PACKET_OVERFLOWED) {
      hold(
          load,
          Reason.SOURCE_UNFIT,
          load.schema().name()
              + " has a JSON document that is larger than the source's max_allowed_packet, so its load waits.",
          "Run: SET PERSIST max_allowed_packet = 67108864;");
    } else if (SqlErrors.isLockTimeout(e)) {
      hold(
          load,
          Reason.SOURCE_BUSY,
          "Another session has locked " + load.schema().name() + ", so the load waits.",
          "It goes on when that lock is released.");
    } else if (load.countFailure() == FAILURES_BEFORE_HELD) {
      hold(
          load,
          Reason.SOURCE_UNAVAILABLE,
          "Reading a chunk of "
              + load.schema().name()
              + " keeps failing, with error "
              + e.getErrorCode()
              + " ("
              + e.getSQLState()
              + ").",
          "It is being retried. If the table was altered outside the binlog, reload the subscription.");
    } else if (e.getErrorCode() != lastError && !worker.isStopping()) {
      // The message is left out: it can quote a key.
      LOG.warn(
          "A chunk of {} will be read again, after error {} ({})",
          load.schema().name(),
          e.getErrorCode(),
          e.getSQLState());
    }
    lastError = e.getErrorCode();
    return REST_AFTER_FAILURE;
  }
}
