package io.sharedcapture.cli;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.TableSink;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * The server of the copies. Its connections are tried at once, so that a wrong URL ends the
 * command.
 */
sealed interface Target permits MySqlTarget, PostgresTarget {
  int CONNECTIONS = 3;
  Duration CONNECTION_WAIT = Duration.ofSeconds(8);

  /** Returns the URL with the password of this moment, for the library alone. */
  String text();

  /** Returns the MySQL database or the PostgreSQL schema that holds the copies. */
  String database();

  DataSource existing();

  /** Creates the database if it is missing, and refuses one that holds the originals. */
  DataSource forCopiesOf(ServerUrl source, TableOptions tables);

  TableSink<?> sink(DataSource pool, Substitutes substitutes);

  static HikariDataSource pool(DataSource connections) {
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(connections);
    pool.setMaximumPoolSize(CONNECTIONS);
    pool.setMinimumIdle(1);
    pool.setConnectionTimeout(CONNECTION_WAIT.toMillis());
    pool.setInitializationFailTimeout(-1);
    return pool;
  }

  static CaptureException unreachable(String said) {
    return new CaptureException(
        Reason.TARGET_UNAVAILABLE,
        "The target failed: " + said + ".",
        "Check that its server runs and can be reached.");
  }

  static CaptureException refusal(String said) {
    return new CaptureException(
        Reason.TARGET_UNFIT,
        "The target refused: " + said + ".",
        "Check the database, the user and the password.");
  }
}
