package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.Worker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A named lock on the store's server, held by a connection of its own.
 *
 * <p>The server frees it at once when the holder closes or dies, and after the lease's length when
 * the holder freezes. Either way the session's open transaction has ended by then, so the next
 * holder never meets a commit whose outcome is still open. Keeping it writes nothing.
 */
public final class Lease implements AutoCloseable {
  private final Session session;
  private final String name;
  private final ReentrantLock inUse = new ReentrantLock();
  private final Worker keeper;
  private volatile @Nullable CaptureException loss;

  private Lease(Session session, String name, Duration length) {
    this.session = session;
    this.name = name;
    this.keeper = new Worker("lease", true, () -> keep(length.dividedBy(5)));
  }

  /** Takes the lock, or returns empty if another session holds it for all of {@code wait}. */
  public static Optional<Lease> acquire(
      StoreConnections connections, String name, Duration length, Duration wait) {
    Session session = null;
    try {
      session = connections.dedicated();
      session.limitIdleTime(length);
      if (session.sql().number("SELECT GET_LOCK(?, ?)", name, wait.toSeconds()) != 1) {
        session.close();
        return Optional.empty();
      }
      Lease lease = new Lease(session, name, length);
      lease.keeper.start();
      return Optional.of(lease);
    } catch (SQLException e) {
      if (session != null) {
        session.abort();
        session.close();
      }
      throw StoreConnections.failure(e);
    }
  }

  /** Works on the lease's connection. Any failure of that connection ends the lease. */
  public <T> T use(Sql.Work<T> work) {
    inUse.lock();
    try {
      check();
      return work.run(session.sql());
    } catch (SQLException e) {
      CaptureException failure = StoreConnections.failure(e);
      loss = failure;
      session.abort();
      throw failure;
    } finally {
      inUse.unlock();
    }
  }

  public boolean isHeld() {
    return loss == null;
  }

  /** Throws what ended the lease, if anything has. */
  public void check() {
    CaptureException failure = loss;
    if (failure != null) {
      throw new CaptureException(failure.problem(), failure);
    }
  }

  @Override
  public void close() {
    keeper.requestStop();
    if (isHeld() && inUse.tryLock()) {
      try {
        session.sql().number("SELECT RELEASE_LOCK(?)", name);
      } catch (SQLException e) {
        session.abort();
      } finally {
        inUse.unlock();
      }
    } else {
      session.abort();
    }
    loss = new CaptureException(Reason.CLOSED, "The lease was given up.", "Take it again.");
    keeper.stop();
    session.close();
  }

  private void keep(Duration interval) {
    while (keeper.pause(interval) && isHeld()) {
      try {
        use(sql -> keeper.isStopping() ? 0 : sql.number("SELECT 1"));
      } catch (CaptureException e) {
        return; // The holder learns of it from check().
      }
    }
  }
}
