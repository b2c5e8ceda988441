package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.storage.Lease;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.values.internal.sql.Session;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A lease that is {@code GET_LOCK} on a connection of its own, with an idle timeout. */
final class JdbcLease implements Lease {
  private final Session session;
  private final JdbcTables tables;
  private final String name;
  private final ReentrantLock inUse = new ReentrantLock();
  private final Worker keeper;
  private volatile @Nullable CaptureException loss;

  private JdbcLease(Session session, JdbcTables tables, String name, Duration length) {
    this.session = session;
    this.tables = tables;
    this.name = name;
    this.keeper = new Worker("lease", true, () -> keep(length.dividedBy(5)));
  }

  /** Takes the lock, or returns empty if another session holds it for all of {@code wait}. */
  static Optional<Lease> acquire(
      StoreConnections connections,
      Function<Sql, JdbcTables> tables,
      String name,
      Duration length,
      Duration wait) {
    Session session = null;
    try {
      session = connections.dedicated();
      session.limitIdleTime(length);
      if (session.sql().number("SELECT GET_LOCK(?, ?)", name, wait.toSeconds()) != 1) {
        session.close();
        return Optional.empty();
      }
      JdbcLease lease = new JdbcLease(session, tables.apply(session.sql()), name, length);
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

  @Override
  public <T> T use(Function<Tables, T> work) {
    return onConnection(sql -> tables.run(work));
  }

  @Override
  public <T> T snapshot(Function<Tables, T> work) {
    return onConnection(
        sql -> sql.transaction(StoreConnections.SNAPSHOT, same -> tables.run(work)));
  }

  @Override
  public <T> T transaction(Function<Tables, T> work) {
    return onConnection(sql -> sql.transaction("START TRANSACTION", same -> tables.run(work)));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public boolean isHeld() {
    return loss == null;
  }

  @Override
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

  private <T> T onConnection(Sql.Work<T> work) {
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

  private void keep(Duration interval) {
    while (keeper.pause(interval) && isHeld()) {
      try {
        onConnection(sql -> keeper.isStopping() ? 0 : sql.number("SELECT 1"));
      } catch (CaptureException e) {
        return; // The holder learns of it from check().
      }
    }
  }
}
