package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.threads.Worker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that runs a {@link Feeder}, and the waiting of other threads for it. */
public final class ConsumerThread implements LogConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(ConsumerThread.class);
  private static final Duration CLOSE_GRACE = Duration.ofSeconds(30);
  private static final int STATUSES_NAMED = 5;

  /** A caller's wait until a test holds for the position that the log's head had at the call. */
  private final class Wait {
    private final LongPredicate test;
    private final CompletableFuture<Boolean> done;
    private final Set<Member> parked = new HashSet<>();
    private long head = store.root().headPosition();

    Wait(LongPredicate test, CompletableFuture<Boolean> done) {
      this.test = test;
      this.done = done;
    }

    /** What waited in the binlog at the call gets its positions later. */
    boolean isOver() {
      if (parked.stream().anyMatch(member -> !member.isParked())) {
        head = store.root().headPosition();
        parked.clear();
      }
      parked.addAll(reader.roster().where(Member::isParked));
      return test.test(head);
    }
  }

  private final ReadAccess store;
  private final Feeder feeder;
  private final MergingReader reader;
  private final Worker worker = new Worker("consumer", false, this::run);
  private final Bookkeeper bookkeeper;
  private final List<Wait> waits = new ArrayList<>();

  /** Completes when the thread has let go of everything, with whether all was drained. */
  private final CompletableFuture<Boolean> end = new CompletableFuture<>();

  private volatile boolean closing;

  private ConsumerThread(ReadAccess store, ReadSettings settings, Delivery delivery) {
    this.store = store;
    this.feeder = new Feeder(store, settings, delivery, System::nanoTime);
    this.reader = feeder.reader();
    this.bookkeeper = new Bookkeeper(feeder::keepBooks);
  }

  public static LogConsumer start(
      ReadAccess store,
      List<Subscription> subscriptions,
      ReadSettings settings,
      Delivery delivery) {
    ConsumerThread consumer = new ConsumerThread(store, settings, delivery);
    try {
      subscriptions.forEach(consumer::add);
    } catch (CaptureException e) {
      consumer.feeder.close(e.problem(), true);
      throw e;
    }
    consumer.bookkeeper.start();
    consumer.worker.start();
    return consumer;
  }

  @Override
  public void add(Subscription subscription) {
    reader.add(subscription);
  }

  @Override
  public void remove(String name) {
    reader.remove(name);
  }

  @Override
  public List<ConsumerStatus> status() {
    return reader.status();
  }

  @Override
  public void awaitCaughtUp(Duration timeout) {
    await(
        timeout,
        head ->
            reader.roster().all().stream()
                .allMatch(
                    member ->
                        reader.hasGiven(member, head)
                            && (member.isAtRest() || !member.isParked())));
  }

  @Override
  public void awaitDelivered(String subscription, Duration timeout) {
    boolean ofPattern = reader.following().has(subscription);
    if (!ofPattern) {
      statusOf(subscription);
    }
    AtomicReference<List<ConsumerStatus>> last = new AtomicReference<>(List.of());
    boolean running =
        await(
            timeout,
            head -> {
              Optional<Set<String>> names =
                  ofPattern
                      ? reader.following().tablesOf(subscription)
                      : Optional.of(Set.of(subscription));
              if (names.isEmpty()
                  || !reader.roster().all().stream()
                      .allMatch(
                          member ->
                              !names.get().contains(member.name) || isDelivered(member, head))) {
                return false;
              }
              last.set(
                  status().stream()
                      .filter(each -> names.get().contains(each.subscription()))
                      .toList());
              return true;
            });
    List<ConsumerStatus> found = Objects.requireNonNull(last.get());
    for (ConsumerStatus status :
        ofPattern || (running && !found.isEmpty()) ? found : List.of(statusOf(subscription))) {
      if (status.problem().isPresent()) {
        throw new CaptureException(status.problem().get(), null);
      }
    }
  }

  private boolean isDelivered(Member member, long head) {
    return Set.of(State.STREAMING, State.STOPPED, State.ENDED)
            .contains(statusOf(member.name).state())
        && reader.hasGiven(member, head);
  }

  @Override
  public void awaitEnd(Duration timeout) {
    awaitCompletion(end, timeout);
    requireDrained();
  }

  @Override
  public void close() {
    closing = true;
    worker.requestStop();
    reader.wake();
    if (!worker.join(CLOSE_GRACE)) {
      worker.interrupt();
      worker.join(CLOSE_GRACE);
    }
  }

  /**
   * Returns true once the consumer's thread finds that a test holds, or false once all has ended.
   */
  private boolean await(Duration timeout, LongPredicate isOver) {
    CompletableFuture<Boolean> done = new CompletableFuture<>();

    try {
      reader.request(() -> waits.add(new Wait(isOver, done)));
      awaitCompletion(CompletableFuture.anyOf(done, end), timeout);
      if (done.isDone()) {
        return true;
      }
      requireDrained();
      return false;
    } finally {
      done.complete(false);
    }
  }

  private void requireDrained() {
    if (!end.join()) {
      throw new CaptureException(
          Reason.CLOSED, "The consumer was closed first.", "Start a new one.");
    }
  }

  private void awaitCompletion(Future<?> outcome, Duration timeout) {
    try {
      outcome.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CaptureException(Reason.CLOSED, "The thread was interrupted.", "Wait again.", e);
    } catch (TimeoutException | ExecutionException e) {
      throw new CaptureException(
          Reason.TIMEOUT,
          "The consumer did not get there in "
              + timeout.toMillis()
              + " ms. It is at "
              + status().stream()
                  .sorted(Comparator.comparing(each -> each.state() == State.STREAMING))
                  .limit(STATUSES_NAMED)
                  .toList()
              + ".",
          "Wait again, or mend what its status names.");
    }
  }

  private ConsumerStatus statusOf(String subscription) {
    return Optional.ofNullable(reader.roster().published().get(subscription))
        .orElseThrow(() -> Intents.unknown(subscription));
  }

  private void run() {
    Problem why = new Problem(Reason.CLOSED, "The consumer was closed.", "Start a new one.");
    boolean drained = false;
    try {
      while (!drained && !worker.isStopping()) {
        try {
          drained = round();
        } catch (RuntimeException | Error e) {
          if (e instanceof CaptureException own && own.reason() == Reason.CLOSED) {
            why = own.problem();
            break;
          } else if (!worker.isStopping()) {
            worker.pause(feeder.recover(e));
          }
        }
      }
    } finally {
      leave(why, drained);
    }
  }

  /** Takes a step or waits for one, and returns whether every subscription has ended. */
  private boolean round() {
    boolean more = feeder.step();
    Thread.interrupted(); // A listener may have left the flag set.
    for (Wait wait : waits) {
      if (wait.isOver()) {
        reader.releases().flush();
        wait.done.complete(true);
      }
    }
    waits.removeIf(wait -> wait.done.isDone());
    if (more || reader.closeIfDrained()) {
      return !more;
    }
    reader.await(MergingReader.POLL);
    return false;
  }

  private void leave(Problem why, boolean drained) {
    Thread.interrupted();
    try {
      bookkeeper.close();
      feeder.close(why, closing);
    } catch (CaptureException e) {
      LOG.debug("The last cursors could not be stored, so their changes will come again", e);
    } finally {
      end.complete(drained);
    }
  }
}
