package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What other threads want done between two transactions, once the reader has reached a place.
 *
 * <p>The reader's state belongs to whoever has the turn. The binlog thread has it from a
 * transaction's first event to its last, and in between anyone may take it. So work is done at once
 * on an idle source, and the reader never waits for a place to be found. Work that is posted before
 * the reader passes its place is done exactly there, and later work at the next chance.
 */
final class Agenda {
  private record Item(@Nullable BinlogPlace place, long number, Runnable work) {}

  private static final Comparator<Item> SOONEST_FIRST =
      Comparator.comparing(Item::place, Comparator.nullsFirst(Agenda::compare))
          .thenComparingLong(Item::number);

  private final ConcurrentSkipListSet<Item> items = new ConcurrentSkipListSet<>(SOONEST_FIRST);
  private final AtomicLong posted = new AtomicLong();
  private final Semaphore turn = new Semaphore(0);
  private final Outcome out;
  private final Consumer<EventEnd> publish;
  private volatile @Nullable EventEnd at;
  private volatile @Nullable Throwable failure;

  /** Whether the binlog thread has the turn. Only that thread uses this. */
  private boolean reading = true;

  /**
   * Creates an agenda on which the binlog thread has the turn.
   *
   * @param publish hands what work has put into the outcome to the outbox, as of a place
   */
  Agenda(Outcome out, Consumer<EventEnd> publish) {
    this.out = out;
    this.publish = publish;
  }

  /**
   * Adds work for a place, or for wherever the reader is. It never blocks, and {@link #serve} must
   * follow. The result does not come if the reader stops first.
   */
  <T> CompletableFuture<T> post(@Nullable BinlogPlace place, Function<Outcome, T> work) {
    CompletableFuture<T> result = new CompletableFuture<>();
    Runnable run =
        () -> {
          T value = work.apply(out);
          if (!out.drafts.isEmpty() || !out.chunks.isEmpty()) {
            publish.accept(Objects.requireNonNull(at));
          }
          result.complete(value);
        };
    items.add(new Item(place, posted.incrementAndGet(), run));
    return result;
  }

  /** Does the work that is due, unless another thread has the turn: that one then does it. */
  void serve() {
    while (due() != null && turn.tryAcquire()) {
      try {
        for (Item item; (item = due()) != null; ) {
          items.remove(item);
          item.work().run();
        }
      } catch (RuntimeException | Error e) {
        failure = e;
      } finally {
        turn.release();
      }
    }
  }

  /**
   * Gives the binlog thread the turn. Work that failed has left the state unfit to read on with.
   */
  void enter() {
    if (!reading) {
      turn.acquireUninterruptibly();
      reading = true;
    }
    Throwable failed = failure;
    if (failed instanceof RuntimeException e) {
      throw e;
    } else if (failed instanceof Error e) {
      throw e;
    }
  }

  /** Ends the binlog thread's turn, at a place between two transactions. */
  void leave(EventEnd place) {
    at = place;
    reading = false;
    turn.release();
    serve();
  }

  /** Returns where the reader last stood between two transactions. */
  EventEnd at() {
    return Objects.requireNonNull(at);
  }

  /** Returns whether the reader has got beyond a place. Any thread may ask. */
  boolean hasPassed(BinlogPlace place) {
    EventEnd here = at;
    return here != null && !place.hasReached(here.place());
  }

  private @Nullable Item due() {
    EventEnd here = at;
    if (items.isEmpty() || here == null || failure != null) {
      return null;
    }
    Iterator<Item> soonest = items.iterator();
    Item item = soonest.hasNext() ? soonest.next() : null;
    return item != null && (item.place() == null || here.place().hasReached(item.place()))
        ? item
        : null;
  }

  private static int compare(BinlogPlace one, BinlogPlace other) {
    return Boolean.compare(one.hasReached(other), other.hasReached(one));
  }
}
