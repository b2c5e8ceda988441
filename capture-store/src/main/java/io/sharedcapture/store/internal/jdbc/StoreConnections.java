package io.sharedcapture.store.internal.jdbc;

import static io.sharedcapture.values.internal.Arguments.required;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Session;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The store's four connections: one for the reader's lease, one for the consumers' lease, and two
 * that everything else takes turns on, so that nothing can starve the reader. Long jobs share one
 * of those two turns, so that they cannot starve the consumers.
 */
public final class StoreConnections implements AutoCloseable {
  static final String SNAPSHOT = "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY";

  /** How long a frozen process can keep a snapshot, which holds back its whole server's purge. */
  static final Duration POOLED_IDLE_LIMIT = Duration.ofSeconds(60);

  private static final int SHARED = 2;
  private static final Duration WAIT = Duration.ofSeconds(25);
  private static final Duration IDLE_LIMIT = Duration.ofSeconds(10);

  private final DataSource dataSource;
  private final @Nullable HikariDataSource ownPool;
  private final Semaphore turns = new Semaphore(SHARED, true);
  private final Semaphore longJobs = new Semaphore(1, true);
  private volatile boolean closed;

  private StoreConnections(DataSource dataSource, @Nullable HikariDataSource ownPool) {
    this.dataSource = dataSource;
    this.ownPool = ownPool;
  }

  public static StoreConnections on(DataSource dataSource) {
    return new StoreConnections(required(dataSource, "data source"), null);
  }

  /** Opens a pool on the URL's database, which is created if it is missing. */
  public static StoreConnections pooled(JdbcUrl url) {
    if (lacksDatabase(url)) {
      try (Connection connection = url.with("dbname", "").connect()) {
        new Sql(connection)
            .execute("CREATE DATABASE IF NOT EXISTS " + TableName.quote(url.database()));
      } catch (SQLException e) {
        throw failure(e);
      }
    }
    return pool(url);
  }

  public static StoreConnections pooledOnExisting(JdbcUrl url) {
    if (lacksDatabase(url)) {
      throw StoreFormat.noStore(url.database());
    }
    return pool(url);
  }

  private static StoreConnections pool(JdbcUrl url) {
    HikariConfig config = new HikariConfig();
    config.setPoolName("shared-capture-store");
    config.setDataSource(new PoolFeed(url));
    config.setKeepaliveTime(POOLED_IDLE_LIMIT.dividedBy(2).toMillis());
    config.setMaximumPoolSize(SHARED + 2);
    config.setMinimumIdle(1);
    config.setConnectionTimeout(Duration.ofSeconds(8).toMillis());
    config.setValidationTimeout(Duration.ofSeconds(2).toMillis());
    config.setInitializationFailTimeout(-1);
    HikariDataSource pool = new HikariDataSource(config);
    return new StoreConnections(pool, pool);
  }

  /** Runs statements that each commit by themselves. */
  public <T> T use(Sql.Work<T> work) {
    return share(false, work);
  }

  public <T> T snapshot(Sql.Work<T> work) {
    return share(ownPool == null, sql -> sql.transaction(SNAPSHOT, work));
  }

  /** Runs one short step of a long job in a snapshot, behind the steps of other such jobs. */
  public <T> T stepOfLongJob(Sql.Work<T> work) {
    awaitTurn(longJobs);
    try {
      return snapshot(work);
    } finally {
      longJobs.release();
    }
  }

  public <T> T transaction(Sql.Work<T> work) {
    return share(true, sql -> sql.transaction("START TRANSACTION", work));
  }

  /** Has the store's own pool make new connections, which go where its address leads now. */
  void renew() {
    if (ownPool != null && !closed) {
      ownPool.getHikariPoolMXBean().softEvictConnections();
    }
  }

  void sourceIs(String serverUuid) {
    if (ownPool != null
        && ownPool.getDataSource() instanceof PoolFeed feed
        && feed.setSource(serverUuid)) {
      renew();
    }
  }

  /** Borrows a connection for as long as a lease lasts. */
  Session dedicated() throws SQLException {
    checkOpen();
    return ownPool != null
        ? Session.borrowOwn(ownPool)
        : Session.borrow(dataSource, true, JdbcUrl.SOCKET_TIMEOUT);
  }

  @Override
  public void close() {
    closed = true;
    if (ownPool != null) {
      ownPool.close();
    }
  }

  public static CaptureException failure(SQLException e) {
    SQLException cause =
        e.getErrorCode() == 0 && e.getCause() instanceof SQLException ofPool ? ofPool : e;
    String said = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    if (SqlErrors.isLoginDenied(cause) || SqlErrors.isDenied(cause)) {
      return new CaptureException(
          Reason.STORE_UNFIT,
          "The store's server refused the account: " + said + ".",
          "Check the user and password, and grant CREATE, SELECT, INSERT, UPDATE and DELETE on the"
              + " store's database.",
          e);
    }
    if (SqlErrors.isOutOfSpace(cause)) {
      return new CaptureException(
          Reason.STORE_UNAVAILABLE,
          "The store's server has no space left: its tablespace or its disk is full.",
          "Capture goes on by itself once consumers have read what the log holds, with nothing lost. Give that server more space, or lower logBudget.",
          e);
    }
    if (cause.getErrorCode() == MysqlErrorNumbers.ER_UNKNOWN_COLLATION) {
      return new CaptureException(
          Reason.STORE_UNFIT,
          "The store's server cannot make its tables: " + said + ".",
          "Keep the store on MySQL 8.0.17 or later.",
          e);
    }
    if (cause.getErrorCode() == MysqlErrorNumbers.ER_NO_SUCH_TABLE) {
      return new CaptureException(
          Reason.STORE_DAMAGED,
          "The store has lost a table: " + said + ".",
          "Restore the store, or accept the gap.",
          e);
    }
    return new CaptureException(
        Reason.STORE_UNAVAILABLE,
        "The store failed: " + said + ".",
        "Check that its server runs and can be reached. Whatever was under way can be repeated.",
        e);
  }

  private <T> T share(boolean limitsIdleTime, Sql.Work<T> work) {
    checkOpen();
    awaitTurn(turns);
    try (Session session = dedicated()) {
      if (limitsIdleTime) {
        session.limitIdleTime(IDLE_LIMIT);
      }
      return work.run(session.sql());
    } catch (SQLException e) {
      if (SqlErrors.isReadOnly(e)) {
        renew();
      }
      throw failure(e);
    } finally {
      turns.release();
    }
  }

  private static void awaitTurn(Semaphore turns) {
    try {
      if (!turns.tryAcquire(WAIT.toSeconds(), TimeUnit.SECONDS)) {
        throw new CaptureException(
            Reason.STORE_UNAVAILABLE,
            "No store connection came free in %d s; %d calls are waiting."
                .formatted(WAIT.toSeconds(), turns.getQueueLength()),
            "Check that the store's server answers.");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CaptureException(
          Reason.CLOSED, "The thread was interrupted.", "Repeat the call.", e);
    }
  }

  private void checkOpen() {
    if (closed) {
      throw new CaptureException(
          Reason.CLOSED, "The store is closed.", "Close it after its capture and consumers.");
    }
  }

  private static boolean lacksDatabase(JdbcUrl url) {
    try {
      url.connect().close();
      return false;
    } catch (SQLException e) {
      if (!SqlErrors.isMissing(e)) {
        throw failure(e);
      }
      return true;
    }
  }
}
