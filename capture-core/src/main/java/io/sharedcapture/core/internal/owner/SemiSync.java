package io.sharedcapture.core.internal.owner;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.sharedcapture.core.internal.marker.ControlTable;
import io.sharedcapture.core.internal.marker.Marker;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells when the source has committed what its binlog holds.
 *
 * <p>Under semi-synchronous replication a transaction is in the binlog while its commit still waits
 * for a replica, and a failover can undo it. On a source without that plugin nothing waits here.
 */
final class SemiSync implements AutoCloseable {
  private static final Duration LOOK_AGAIN = Duration.ofMillis(500);
  private static final CompletableFuture<Boolean> AT_ONCE = CompletableFuture.completedFuture(true);

  private record Question(LogCommit.Advance advance, CompletableFuture<Boolean> answer) {}

  private final Source source;
  private final ControlConnection connection;
  private final ControlTable unreadMarkers;
  private final BlockingQueue<Optional<Question>> questions = new LinkedBlockingQueue<>();
  private final Worker worker = new Worker("semi-sync", true, this::run);
  private volatile boolean installed;
  private @Nullable BinlogPlace committedTo;

  SemiSync(Source source, ControlConnection connection, TableName controlTable, boolean installed) {
    this.source = source;
    this.connection = connection;
    this.unreadMarkers = new ControlTable(controlTable, 0);
    this.installed = installed;
  }

  /** Returns whether the plugin is there. It can then be turned on between any two commits. */
  static boolean isInstalled(Sql sql) throws SQLException {
    return sql.number(
            """
            SELECT COUNT(*) FROM information_schema.plugins
            WHERE plugin_name IN ('rpl_semi_sync_source', 'rpl_semi_sync_master')""")
        > 0;
  }

  void start() {
    worker.start();
  }

  /** Completes once the source has committed every transaction of a store commit. */
  CompletableFuture<Boolean> committed(LogCommit commit) {
    LogCommit.Advance advance = commit.advance();
    // Without GTIDs no replica can take the source's place, so the resume point may run ahead.
    // It must, or each write below would call for another.
    if (!installed
        || advance == null
        || (advance.resumePoint().anonymous() && advance.drafts().isEmpty())) {
      return AT_ONCE;
    }
    Question question = new Question(advance, new CompletableFuture<>());
    questions.add(Optional.of(question));
    return question.answer();
  }

  @Override
  public void close() {
    worker.requestStop();
    questions.add(Optional.empty());
    connection.abort();
    worker.stop();
  }

  private void run() {
    try (connection) {
      while (!worker.isStopping()) {
        Optional<Question> question = questions.poll(LOOK_AGAIN.toMillis(), TimeUnit.MILLISECONDS);
        if (question == null) {
          lookForPlugin();
        } else {
          question.ifPresent(this::answer);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void lookForPlugin() {
    try {
      if (connection.isReady()) {
        installed = connection.use(SemiSync::isInstalled);
      }
    } catch (SQLException | CaptureException e) {
      connection.close(); // The binlog connection reports a source that is gone.
    }
  }

  private void answer(Question question) {
    ResumePoint point = question.advance().resumePoint();
    try {
      while (!worker.isStopping() && !question.answer().isDone()) {
        if (connection.isReady() && connection.use(sql -> isCommitted(sql, point))) {
          question.answer().complete(true);
        }
      }
    } catch (SQLException e) {
      question.answer().completeExceptionally(source.failure(e));
    } catch (RuntimeException | Error e) {
      question.answer().completeExceptionally(e);
    }
  }

  private boolean isCommitted(Sql sql, ResumePoint point) throws SQLException {
    if (committedTo != null && committedTo.hasReached(point.place())) {
      return true;
    }
    try {
      if (!point.anonymous()) {
        return sql.number("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1)", point.gtids()) == 0;
      }
    } catch (SQLException e) {
      if (e.getErrorCode() != MysqlErrorNumbers.ER_GTID_MODE_OFF) {
        throw e;
      }
    }
    // Replicas acknowledge in the binlog's order, so a commit proves all that were logged before
    // it.
    BinlogPlace end = BinlogStatus.read(sql).end();
    if (isOn(sql) && !unreadMarkers.writeUnlessLocked(sql, new Marker.Sync())) {
      return false;
    }
    committedTo = end;
    return true;
  }

  private static boolean isOn(Sql sql) throws SQLException {
    return sql.list(
            """
            SHOW GLOBAL VARIABLES
            WHERE variable_name IN ('rpl_semi_sync_source_enabled', 'rpl_semi_sync_master_enabled')""",
            row -> row.getString(2))
        .contains("ON");
  }
}
