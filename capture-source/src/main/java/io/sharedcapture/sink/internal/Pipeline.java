package io.sharedcapture.sink.internal;

import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Lets the server work on one statement while the next is being written. Statements whose counts
 * are foreseen run in order on a second thread, and their caller goes on as if each had come true.
 * Any other use of the connection first waits for them, so two threads never use it at once.
 */
public final class Pipeline {
  private static final int DEPTH = 4;

  /** Runs statements, and returns how many rows they affected. */
  public interface Counted {
    long run() throws SQLException;
  }

  /** Writes rows, and returns false if they must go one by one. */
  interface Attempt {
    boolean run() throws SQLException;
  }

  /** A statement that failed, or had another count. It ends the attempt. */
  private static final class SurpriseException extends RuntimeException {
    private static final long serialVersionUID = 1;
    final transient Route route;

    SurpriseException(Route route, @Nullable Throwable cause) {
      super(null, cause, false, false);
      this.route = route;
    }
  }

  private final Target target;
  private final Thread caller = Thread.currentThread();
  private final Queue<CompletableFuture<Void>> underWay = new ArrayDeque<>();
  private @Nullable ExecutorService sender;
  private @Nullable Route foreseeing;
  private volatile @Nullable SurpriseException surprise;

  Pipeline(Target target) {
    this.target = target;
  }

  /**
   * Runs an attempt with the second thread, and returns false unless every count came true. No
   * statement is under way when it returns or throws.
   */
  boolean open(Attempt attempt) throws SQLException {
    ExecutorService thread = Executors.newSingleThreadExecutor(Pipeline::newThread);
    sender = thread;
    try {
      try {
        return attempt.run();
      } finally {
        settle(); // What went wrong there came first, so it takes the place of any other outcome.
      }
    } catch (SurpriseException e) {
      throwUnlessLasting(e);
      return false;
    } finally {
      // Only a failure of this class's own, for want of memory, leaves any under way.
      while (!underWay.isEmpty()) {
        underWay.remove().exceptionally(alsoFailed -> null).join();
      }
      surprise = null;
      sender = null;
      thread.shutdown();
    }
  }

  /** Runs a part of an attempt that is given up unless each statement has its expected count. */
  boolean foreseeing(Route route, Attempt part) throws SQLException {
    foreseeing = route;
    try {
      return part.run();
    } finally {
      foreseeing = null;
    }
  }

  /** Returns a statement's count or, where that is foreseen, the expected one without waiting. */
  public long run(long expected, Counted statement) throws SQLException {
    Route route = foreseeing;
    if (sender == null || route == null) {
      return statement.run();
    }
    awaitAllBut(DEPTH - 1);
    underWay.add(CompletableFuture.runAsync(() -> check(route, expected, statement), sender));
    return expected;
  }

  /** Waits until the connection is free for this thread. */
  void settle() {
    if (Thread.currentThread().equals(caller)) {
      awaitAllBut(0);
    }
  }

  private void awaitAllBut(int left) {
    while (underWay.size() > left || (surprise != null && !underWay.isEmpty())) {
      underWay.remove().join();
    }
    SurpriseException found = surprise;
    if (found != null) {
      throw found;
    }
  }

  private void check(Route route, long expected, Counted statement) {
    try {
      if (surprise == null && statement.run() != expected) {
        surprise = new SurpriseException(route, null);
      }
    } catch (SQLException | RuntimeException | Error e) {
      surprise = new SurpriseException(route, e);
    }
  }

  private void throwUnlessLasting(SurpriseException found) throws SQLException {
    if (found.getCause() instanceof SQLException e) {
      target.throwUnlessLasting(found.route, e);
    } else if (found.getCause() instanceof RuntimeException e) {
      throw e;
    } else if (found.getCause() instanceof Error e) {
      throw e;
    }
  }

  private static Thread newThread(Runnable work) {
    Thread thread = new Thread(work, "shared-capture-statements");
    thread.setDaemon(true);
    return thread;
  }
}
