package io.sharedcapture.source.internal;

import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.threads.Worker;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Members that are read together, in commit order. In a backlog it reads one step ahead on a second
 * thread while the sink works; the two never use the scan at once.
 */
final class Merge {
  /** After fewer changes than this, a thread would cost more than it saves. */
  private static final int WORTH_A_THREAD = 256;

  /** A step, and the position up to which everything has been yielded with it. */
  private record Read(Step step, long position) {}

  private final ReadAccess store;
  private final LogScan.Limits limits;
  private final Set<Member> members = new LinkedHashSet<>();
  private @Nullable LogScan scan;
  private @Nullable CompletableFuture<Read> ahead;
  private long position;

  Merge(ReadAccess store, LogScan.Limits limits) {
    this.store = store;
    this.limits = limits;
  }

  Set<Member> members() {
    return members;
  }

  /** Returns the position up to which it had yielded everything at its last step. */
  long position() {
    return position;
  }

  /** Returns whether all its present members have been given everything up to a position. */
  boolean hasPassed(long goal) {
    return scan != null && position >= goal;
  }

  void add(Member member) {
    members.add(member);
    restart();
  }

  void remove(Member member) {
    if (!members.remove(member) || scan == null) {
      return;
    }
    if (ahead != null && member.standing() != Standing.ENDED) {
      restart(); // What was read ahead may hold its changes.
    } else {
      awaitReadAhead();
      scan.remove(member.id);
    }
  }

  /** Has the next step begin at the members' cursors. */
  void restart() {
    awaitReadAhead();
    ahead = null;
    scan = null;
  }

  /** Returns what {@link LogScan#next} does. */
  Step next(long upTo) {
    if (scan == null) {
      scan = store.follow(members.stream().map(Member::scanStart).toList(), limits);
    }
    LogScan reading = scan;
    Supplier<Read> work = () -> new Read(reading.next(upTo), reading.position());
    CompletableFuture<Read> early = ahead;
    ahead = null;
    Read read = early == null ? work.get() : resultOf(early);
    position = read.position();
    if (read.step() instanceof Step.Changes step) {
      if (!step.exhausted() && step.changes().size() >= WORTH_A_THREAD) {
        ahead =
            CompletableFuture.supplyAsync(
                work, task -> new Worker("read-ahead", true, task).start());
      } else if (early != null) {
        // If it saw the log's head, that was a while ago.
        return step.notExhausted();
      }
    }
    return read.step();
  }

  private void awaitReadAhead() {
    if (ahead != null) {
      ahead.handle((read, failure) -> true).join();
    }
  }

  private static Read resultOf(CompletableFuture<Read> early) {
    try {
      return early.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }
}
