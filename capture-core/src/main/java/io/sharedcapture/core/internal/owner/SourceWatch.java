package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.reader.Outbox;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.Replication;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.Visibility;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Freshness;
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
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/**
 * The owner's thread for what the binlog does not tell: when the source has committed what it has
 * logged, whether it is a replica that is behind, and whether another process waits for the reader.
 *
 * <p>Three kinds of store commit wait for the source. Under semi-synchronous replication all do,
 * since a failover can undo a transaction that is in the binlog. A start without a load does, so
 * that a query after it sees every change that the subscription will not get. And with GTIDs,
 * changes do while a listener runs, or a cache could be filled again with the row that it evicted.
 */
final class SourceWatch implements AutoCloseable {
  private static final Duration LOOK_AGAIN = Duration.ofMillis(250);
  private static final CompletableFuture<Boolean> AT_ONCE = CompletableFuture.completedFuture(true);

  private record Question(LogCommit.Advance advance, CompletableFuture<Boolean> answer) {}

  private final Source source;
  private final ControlConnection connection;
  private final Visibility visibility;
  private final String waitersLock;
  private final Outbox outbox;
  private final Predicate<String> isHeldOnStore;
  private final BooleanSupplier mayHaveListeners;
  private final BlockingQueue<Optional<Question>> questions = new LinkedBlockingQueue<>();
  private final Worker worker = new Worker("source", true, this::run);

  /** Whether the plugin is there. It can then be turned on between any two commits. */
  private volatile boolean semiSync;

  private volatile Replication replication = Replication.NONE;

  /** The time up to which a replica was last known to have all of its primary's changes, or 0. */
  private volatile long appliedTo;

  SourceWatch(
      Source source,
      ControlConnection connection,
      Visibility visibility,
      String waitersLock,
      Predicate<String> isHeldOnStore,
      Outbox outbox,
      BooleanSupplier mayHaveListeners) {
    this.source = source;
    this.connection = connection;
    this.visibility = visibility;
    this.waitersLock = waitersLock;
    this.isHeldOnStore = isHeldOnStore;
    this.outbox = outbox;
    this.mayHaveListeners = mayHaveListeners;
  }

  /** Looks at the source. The first look must come before the first commit. */
  SourceWatch look(Sql sql) throws SQLException {
    semiSync =
        sql.number(
                """
                SELECT COUNT(*) FROM information_schema.plugins
                WHERE plugin_name IN ('rpl_semi_sync_source', 'rpl_semi_sync_master')""")
            > 0;
    if (sql.number("SELECT IS_USED_LOCK(?)", waitersLock) != 0 || isAwaitedOnPrimary()) {
      outbox.storeAt(BinlogStatus.read(sql).end());
    }
    Replication now = Replication.read(sql);
    now.lag().ifPresent(lag -> appliedTo = System.currentTimeMillis() - lag.toMillis());
    replication = now;
    return this;
  }

  void start() {
    worker.start();
  }

  /** Completes once the source has committed as much of a store commit as it must. */
  CompletableFuture<Boolean> committed(LogCommit commit) {
    LogCommit.Advance advance = commit.advance();
    if (advance == null
        || !(startsWithoutLoad(advance) || mayBeUndone(advance) || mayEvict(advance))) {
      return AT_ONCE;
    }
    Question question = new Question(advance, new CompletableFuture<>());
    questions.add(Optional.of(question));
    return question.answer();
  }

  /** Returns why a replica's changes are late or missing. */
  Optional<Problem> problem() {
    Replication now = replication;
    return now.problem().filter(any -> !now.looksPromoted());
  }

  /** Returns the same for a server that is more likely to be the primary now. */
  Optional<Problem> warning() {
    Replication now = replication;
    return now.problem().filter(any -> now.looksPromoted());
  }

  /**
   * Returns how up to date the log is. A replica that applies nothing looks like an idle source.
   */
  Freshness freshness() {
    Freshness read = outbox.freshness();
    // The server counts in whole seconds, so it can show one with next to no lag.
    return replication.lag().filter(lag -> lag.toSeconds() <= 1).isPresent()
        ? read
        : new Freshness(
            read.completeTo() == 0 ? appliedTo : Math.min(read.completeTo(), appliedTo), false);
  }

  @Override
  public void close() {
    worker.requestStop();
    questions.add(Optional.empty());
    connection.abort();
    worker.stop();
  }

  /** A store on a replica's primary leaves GTIDs there that are stored only when someone asks. */
  private boolean isAwaitedOnPrimary() {
    try {
      return replication.isReplica() && isHeldOnStore.test(waitersLock);
    } catch (CaptureException e) {
      return false; // The next commit reports a store that is gone.
    }
  }

  private static boolean startsWithoutLoad(LogCommit.Advance advance) {
    return advance.drafts().stream()
        .anyMatch(
            draft ->
                draft.content() instanceof Draft.Boundary boundary
                    && boundary.barrier().kind() == Barrier.Kind.START);
  }

  /**
   * Without GTIDs no replica can take the source's place, so the resume point may run ahead. It
   * must, or each write to the control table would call for another.
   */
  private boolean mayBeUndone(LogCommit.Advance advance) {
    return semiSync && !(advance.resumePoint().anonymous() && advance.drafts().isEmpty());
  }

  /** Without GTIDs the wait would cost a write to the source for each commit. */
  private boolean mayEvict(LogCommit.Advance advance) {
    return mayHaveListeners.getAsBoolean()
        && !advance.resumePoint().anonymous()
        && !advance.drafts().isEmpty();
  }

  private void run() {
    try (connection) {
      long nextLook = System.nanoTime() + LOOK_AGAIN.toNanos();
      while (!worker.isStopping()) {
        Optional<Question> question =
            questions.poll(nextLook - System.nanoTime(), TimeUnit.NANOSECONDS);
        if (question != null) {
          question.ifPresent(this::answer);
        }
        if (System.nanoTime() - nextLook >= 0) {
          tryToLook();
          nextLook = System.nanoTime() + LOOK_AGAIN.toNanos();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void tryToLook() {
    try {
      if (connection.isReady()) {
        connection.use(this::look);
      }
    } catch (SQLException | RuntimeException | Error e) {
      connection.close(); // The binlog connection reports a source that is gone.
    }
  }

  private void answer(Question question) {
    try {
      while (!worker.isStopping() && !question.answer().isDone()) {
        if (connection.isReady() && connection.use(sql -> isCommitted(sql, question.advance()))) {
          question.answer().complete(true);
        }
      }
    } catch (SQLException e) {
      question.answer().completeExceptionally(source.failure(e));
    } catch (RuntimeException | Error e) {
      question.answer().completeExceptionally(e);
    }
  }

  private boolean isCommitted(Sql sql, LogCommit.Advance advance) throws SQLException {
    ResumePoint point = advance.resumePoint();
    boolean isWorthNoWrite = point.anonymous() && !startsWithoutLoad(advance) && !semiSyncIsOn(sql);
    return isWorthNoWrite || visibility.await(sql, point);
  }

  private static boolean semiSyncIsOn(Sql sql) throws SQLException {
    return sql.list(
            """
            SHOW GLOBAL VARIABLES
            WHERE variable_name IN ('rpl_semi_sync_source_enabled', 'rpl_semi_sync_master_enabled')""",
            row -> row.getString(2))
        .contains("ON");
  }
}
