package io.sharedcapture.flink.internal.source;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.LogReader;
import io.sharedcapture.source.internal.PollingReader;
import io.sharedcapture.source.internal.ReadSettings;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.Doors;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One subtask's connections to the store, and the thread that polls its subscriptions in commit
 * order.
 */
final class LogFetcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogFetcher.class);
  private static final Duration TICK = Duration.ofMillis(200);
  private static final Duration COUNT_EVERY = Duration.ofSeconds(2);
  private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(1);
  private static final LogReader.Polled NOTHING =
      new LogReader.Polled(List.of(), Optional.empty(), Map.of(), true);

  private final CaptureStore store;
  private final LogReader reader;
  private final Stops stops;
  private final Handover handover;
  private final Queue<Runnable> additions = new ConcurrentLinkedQueue<>();
  private final Thread thread = new Thread(this::run, "shared-capture-flink-fetcher");
  private volatile boolean closed;
  private volatile long backlog;
  private volatile long lagMillis = -1;
  private long nextCount = System.nanoTime();

  LogFetcher(SourceSettings settings, String identity, Handover handover) {
    this.handover = handover;
    store = settings.store().open();
    stops = new Stops(store, settings.keepsRows());
    reader =
        PollingReader.open(
            Doors.of(store).reading(identity),
            List.of(),
            ReadSettings.defaults().withListener(stops::note),
            settings.mending());
    thread.setDaemon(true);
    thread.start();
  }

  LogReader reader() {
    return reader;
  }

  /**
   * Reads these splits from their cursors, and returns those whose subscriptions no longer exist.
   */
  List<SubscriptionSplit> add(List<SubscriptionSplit> splits) {
    Map<Long, Subscription> present = new HashMap<>();
    store.subscriptions().forEach(each -> present.put(each.id(), each));
    List<SubscriptionSplit> copies = splits.stream().map(SubscriptionSplit::copy).toList();
    // Between two polls and all at once, so that they are merged from their first changes on.
    additions.add(
        () -> {
          for (SubscriptionSplit split : copies) {
            Subscription subscription = present.get(split.id);
            if (subscription != null) {
              stops.watch(subscription, split.origin);
              reader.add(subscription, split.cursor);
              stops.reloadDue(split.name, split.reloadDue);
            }
          }
        });
    reader.wakeUp();
    return splits.stream().filter(split -> !present.containsKey(split.id)).toList();
  }

  void reloadDue(String name, boolean due) {
    stops.reloadDue(name, due);
  }

  /** Returns how many changes the log had, a moment ago, that have yet to be emitted. */
  long pending() {
    return backlog + handover.changes();
  }

  /** Returns how old the last change was when it was fetched, or -1 before the first. */
  long lagMillis() {
    return lagMillis;
  }

  @Override
  public void close() {
    closed = true;
    reader.wakeUp();
    try (store) {
      reader.close();
    } catch (CaptureException e) {
      LOG.warn("The last cursors could not be released: {}", e.getMessage());
    } finally {
      thread.interrupt();
      boolean interrupted = Thread.interrupted();
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void run() {
    try {
      while (!closed) {
        for (Runnable addition; (addition = additions.poll()) != null; ) {
          addition.run();
        }
        LogReader.Polled polled = patiently(this::poll);
        List<String> over = new ArrayList<>();
        if (polled.endsTransaction()) { // Within one, a status can be ahead of the polls.
          patiently(() -> stops.review(over));
        }
        boolean handed = polled.cursors().isEmpty() && over.isEmpty();
        do {
          handed = handed || handover.offer(new Handover.Fetched(polled, over), TICK);
          backlog = patiently(this::count);
        } while (!handed && !closed);
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      handover.fail(e);
    }
  }

  private LogReader.Polled poll() {
    try {
      LogReader.Polled polled = reader.poll(TICK);
      if (!polled.changes().isEmpty()) {
        Change last = polled.changes().get(polled.changes().size() - 1);
        lagMillis = Math.max(0, System.currentTimeMillis() - last.commitTime().toEpochMilli());
      }
      return polled;
    } catch (CaptureException e) {
      if (stops.explains(e)) {
        return NOTHING;
      }
      throw e;
    }
  }

  private long count() {
    if (System.nanoTime() - nextCount < 0) {
      return backlog;
    }
    nextCount = System.nanoTime() + COUNT_EVERY.toNanos();
    return reader.backlog();
  }

  /** A lost connection or a restart of the store's server is not worth a restart of the job. */
  <T> T patiently(Supplier<T> call) throws InterruptedException {
    long began = System.nanoTime();
    while (true) {
      try {
        return call.get();
      } catch (CaptureException e) {
        if (closed
            || e.reason() != Reason.STORE_UNAVAILABLE
            || System.nanoTime() - began > LONGEST_OUTAGE.toNanos()) {
          throw e;
        }
        LOG.warn("The log could not be read, and will be again: {}", e.getMessage());
        TimeUnit.SECONDS.sleep(1);
      }
    }
  }
}
