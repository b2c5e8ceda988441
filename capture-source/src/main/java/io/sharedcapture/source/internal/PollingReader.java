package io.sharedcapture.source.internal;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogReader;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.registry.Patterns;
import io.sharedcapture.store.internal.scan.Mending;
import io.sharedcapture.store.internal.scan.StaleScanException;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.state.Bookmark;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A {@link MergingReader} on the host's thread. What a poll has returned counts as read. */
public final class PollingReader implements LogReader {
  private static final Polled NOTHING = new Polled(List.of(), Optional.empty(), Map.of(), true);

  private final ReadAccess store;
  private final MergingReader reader;
  private final Bookkeeper bookkeeper;

  /** Where each subscription goes on after a failure: the last cursor given or returned. */
  private final Map<Member, String> places = new HashMap<>();

  private final Queue<ConsumerStatus> stops = new ArrayDeque<>();

  /** A cascade is read at once for all subscriptions, and returned for one at a time. */
  private final Queue<Polled> cascades = new ArrayDeque<>();

  private final AtomicBoolean woken = new AtomicBoolean();
  private boolean closed;

  private PollingReader(ReadAccess store, ReadSettings settings, Mending mending) {
    this.store = store;
    ReadSettings watched =
        settings.withListener(((Consumer<ConsumerStatus>) this::note).andThen(settings.listener()));
    reader = new MergingReader(store, watched, this::placesOf, mending, System::nanoTime);
    bookkeeper = new Bookkeeper(reader.releases()::flush);
  }

  public static LogReader open(
      ReadAccess store, List<Subscription> subscriptions, ReadSettings settings, Mending mending) {
    PollingReader reader = new PollingReader(store, settings, mending);
    reader.bookkeeper.start();
    try {
      subscriptions.forEach(reader::add);
      return reader;
    } catch (CaptureException e) {
      reader.close();
      throw e;
    }
  }

  @Override
  public void add(Subscription subscription) {
    reader.add(subscription);
  }

  @Override
  public synchronized void add(Subscription subscription, Cursor after) {
    if (subscription.request().pattern().isPresent()) {
      throw Patterns.notOneTable(subscription.name());
    }
    remove(subscription.name());
    reader.add(subscription);
    String text = after.text();
    reader.request(() -> places.put(reader.roster().get(subscription.id()), text));
  }

  @Override
  public synchronized void remove(String name) {
    reader.request(() -> places.keySet().removeIf(member -> member.name.equals(name)));
    reader.remove(name);
  }

  @Override
  public Polled poll(Duration timeout) {
    long began = System.nanoTime();
    while (true) {
      Polled polled = step();
      if (polled != null && !polled.cursors().isEmpty()) {
        return polled;
      } else if (polled != null) {
        Duration left = timeout.minusNanos(System.nanoTime() - began);
        if (woken.getAndSet(false) || left.isNegative()) {
          return NOTHING;
        }
        reader.await(left.compareTo(MergingReader.POLL) < 0 ? left : MergingReader.POLL);
      }
    }
  }

  @Override
  public synchronized void release(Cursor cursor) {
    requireOpen();
    Bookmark place = Bookmark.of(cursor);
    if (reader.roster().has(place.subscription())
        && reader.roster().get(place.subscription()).canRelease(place)) {
      reader.release(reader.roster().get(place.subscription()), place);
    }
  }

  @Override
  public void hold(String name, Collection<Cursor> cursors, Duration time) {
    store.hold(
        required(name, "hold's name"),
        cursors.stream().map(Bookmark::of).toList(),
        required(time, "hold's time"));
  }

  @Override
  public void endHold(String name) {
    store.endHold(required(name, "hold's name"));
  }

  @Override
  public synchronized long backlog() {
    requireOpen();
    return store.changesAfter(
        reader.roster().where(member -> member.standing() == Standing.READING).stream()
            .map(Member::scanStart)
            .toList());
  }

  @Override
  public void wakeUp() {
    woken.set(true);
    reader.wake();
  }

  @Override
  public List<ConsumerStatus> status() {
    return reader.status();
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    wakeUp();
    boolean interrupted = Thread.interrupted();
    try {
      bookkeeper.close();
      reader.close(new Problem(Reason.CLOSED, "The reader was closed.", "Open a new one."), true);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Takes a step, and returns null if it gave nothing and there may be more at once. */
  private synchronized @Nullable Polled step() {
    requireOpen();
    if (!cascades.isEmpty()) {
      return cascades.remove();
    }
    ConsumerStatus stop = stops.poll();
    if (stop != null) {
      Problem why = stop.problem().orElseThrow();
      throw new CaptureException(
          why.reason(),
          "Subscription " + stop.subscription() + " stopped: " + why.detail(),
          why.remedy());
    }
    try {
      Step step = reader.next();
      reader.report(); // It can fail, so it comes before anything counts as returned.
      if (step instanceof Step.Event next) {
        return new Polled(
            List.of(), Optional.of(next.event()), advance(List.of(next.after())), true);
      } else if (step instanceof Step.Changes next && !next.cascades().isEmpty()) {
        queueCascades(next);
        return cascades.remove();
      } else if (step instanceof Step.Changes next && !next.moved().isEmpty()) {
        return new Polled(
            next.changes(), Optional.empty(), advance(next.moved()), next.endsTransaction());
      }
      return step instanceof Step.Changes next && next.exhausted() && stops.isEmpty()
          ? NOTHING
          : null;
    } catch (StaleScanException e) {
      reader.reset();
      return null;
    } catch (RuntimeException | Error e) {
      reader.reset();
      throw e;
    }
  }

  private void queueCascades(Step.Changes step) {
    Map<String, Cursor> cursors = advance(step.moved());
    for (Iterator<TableEvent.Cascaded> left = step.cascades().iterator(); left.hasNext(); ) {
      TableEvent event = left.next();
      String name = event.subscription();
      Map<String, Cursor> moved =
          left.hasNext() ? Map.of(name, Objects.requireNonNull(cursors.remove(name))) : cursors;
      cascades.add(
          new Polled(
              List.of(), Optional.of(event), moved, !left.hasNext() && step.endsTransaction()));
    }
  }

  private Map<String, Cursor> advance(List<Bookmark> moved) {
    reader.advance(moved, false);
    Map<String, Cursor> cursors = new LinkedHashMap<>();
    for (Bookmark place : moved) {
      Member member = reader.roster().get(place.subscription());
      places.put(member, member.kept());
      cursors.put(member.name, new Cursor(member.kept()));
    }
    reader.roster().publish();
    return cursors;
  }

  private Map<String, String> placesOf(List<Member> members) {
    return members.stream()
        .filter(places::containsKey)
        .collect(Collectors.toMap(member -> member.name, places::get));
  }

  private void note(ConsumerStatus status) {
    if (status.state() == ConsumerStatus.State.STOPPED) {
      stops.add(status);
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new CaptureException(Reason.CLOSED, "The reader was closed.", "Open a new one.");
    }
  }
}
