package io.sharedcapture.core.internal.server;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.values.internal.sql.SessionSettings;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * One thread's connection to the source, opened when it is needed.
 *
 * <p>It holds a lock named for its role. So a successor does no work until the server shows a lost
 * connection to be gone, with its transaction ended, and connections cannot pile up.
 */
public final class ControlConnection implements AutoCloseable {
  private static final Duration IDLE_BEFORE_CLOSING = Duration.ofSeconds(1);

  private final Source source;
  private final String serverUuid;
  private final String lock;
  private final Duration idleLimit;
  private volatile boolean aborted;
  private volatile @Nullable CompletableFuture<Connection> opening;
  private volatile @Nullable Sql open;
  private boolean locked;
  private long lastUsed;

  /** The server ends the connection once this process has been silent for {@code idleLimit}. */
  public ControlConnection(Source source, String serverUuid, String lock, Duration idleLimit) {
    this.source = source;
    this.serverUuid = serverUuid;
    this.lock = lock;
    this.idleLimit = idleLimit;
  }

  /** Returns the name of the lock for a role in a capture. */
  public static String lock(long captureToken, String role) {
    return "shared_capture." + Long.toHexString(captureToken) + "." + role;
  }

  /** Returns whether work can begin, after waiting a second at most for a predecessor to go. */
  public boolean isReady() throws SQLException {
    closeIfIdle();
    Sql sql = open == null ? connect() : open;
    lastUsed = System.nanoTime();
    locked = locked || sql.number("SELECT GET_LOCK(?, 1)", lock) == 1;
    lastUsed = System.nanoTime();
    return locked;
  }

  /** Works on a connection that {@link #isReady}. If the work fails, the connection is given up. */
  public <T> T use(Sql.Work<T> work) throws SQLException {
    Sql sql = open;
    if (sql == null || !locked) {
      throw closed();
    }
    try {
      return work.run(sql);
    } catch (SQLException e) {
      close();
      throw e;
    } finally {
      lastUsed = System.nanoTime();
    }
  }

  /**
   * Does work that holds metadata locks on the application's tables. If this process freezes in it,
   * DDL on them waits and every query behind that, so the server is to end the session within a
   * fifth of its idle limit. Work that is merely slow gets longer with each of its failures.
   */
  public <T> T useTables(int failures, Sql.Work<T> work) throws SQLException {
    long seconds = Math.max(1, idleLimit.toSeconds() / 10) * Math.min(1 + failures, 30);
    return use(
        sql -> {
          sql.execute(
              "SET SESSION net_write_timeout = " + seconds + ", wait_timeout = " + 2 * seconds);
          return work.run(sql);
        });
  }

  public void closeIfIdle() {
    if (System.nanoTime() - lastUsed > IDLE_BEFORE_CLOSING.toNanos()) {
      close();
    }
  }

  /** Ends whatever the connection is doing, for good. May be called from any thread. */
  public void abort() {
    aborted = true;
    CompletableFuture<Connection> pending = opening;
    if (pending != null) {
      pending.completeExceptionally(closed());
    }
    Sql sql = open;
    if (sql != null) {
      sql.abort();
    }
  }

  @Override
  public void close() {
    Sql sql = open;
    open = null;
    locked = false;
    try {
      if (sql != null) {
        sql.connection().close();
      }
    } catch (SQLException unconfirmed) {
      // The successor's lock finds out when the server has let go of it.
    }
  }

  /** Opening cannot be cut short, so a thread of its own does it, which an abort leaves behind. */
  private Connection dial() throws SQLException {
    CompletableFuture<Connection> pending = new CompletableFuture<>();
    opening = pending;
    if (aborted) {
      throw closed();
    }
    Runnable connect =
        () -> {
          try {
            Connection connection = source.connect();
            if (!pending.complete(connection)) {
              new Sql(connection).abort();
            }
          } catch (SQLException | RuntimeException | Error e) {
            pending.completeExceptionally(e);
          }
        };
    new Worker("connect", true, connect).start();
    try {
      return pending.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof SQLException failure) {
        throw failure;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  private static SQLException closed() {
    return new SQLException("The control connection is closed");
  }

  private Sql connect() throws SQLException {
    Connection connection = dial();
    Sql sql = new Sql(connection);
    open = sql;
    try {
      if (aborted) {
        throw closed();
      }
      SessionSettings.NONE
          .withIdleLimit(idleLimit)
          .with("lock_wait_timeout", "1")
          .with("information_schema_stats_expiry", "0")
          .with("transaction_isolation", "'READ-COMMITTED'")
          .setOn(connection);
      if (sql.number("SELECT @@server_uuid = ?", serverUuid) != 1) {
        throw new CaptureException(
            Reason.SOURCE_UNAVAILABLE,
            "The source's address now leads to another server.",
            "Nothing is needed if that server has all that was read: the reader checks it.");
      }

      return sql;
    } catch (SQLException | RuntimeException e) {
      close();
      throw e;
    }
  }
}
