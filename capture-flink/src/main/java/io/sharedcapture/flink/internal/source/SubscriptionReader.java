package io.sharedcapture.flink.internal.source;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.row.RowImages;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * One subtask. Its subscriptions come merged in commit order, so it emits through the reader's own
 * output and not each split's: a quiet table then holds back no watermark of a busy one.
 */
final class SubscriptionReader<T> implements SourceReader<T, SubscriptionSplit> {
  private final SourceSettings settings;
  private final String identity;
  private final Emitter<T> emitter;
  private final Checkpoints checkpoints;
  private final Handover handover = new Handover();
  private final Counter recordsIn;
  private final Counter bytesIn;
  private final Map<String, SubscriptionSplit> splits = new LinkedHashMap<>();

  /** Splits whose earlier namesakes have yet to be drained. */
  private final List<SubscriptionSplit> waiting = new ArrayList<>();

  private final Stamped stamped = new Stamped();
  private volatile @Nullable LogFetcher fetcher;
  private Handover.@Nullable Fetched current;
  private int next;
  private boolean dealt;
  private boolean noMoreSplits;
  private boolean idle;

  SubscriptionReader(
      SourceReaderContext context, SourceSettings settings, String identity, Emitter<T> emitter) {
    this.settings = settings;
    this.identity = identity;
    this.emitter = emitter;
    this.checkpoints = new Checkpoints(identity, context.getIndexOfSubtask(), settings.retention());
    SourceReaderMetricGroup metrics = context.metricGroup();
    recordsIn = metrics.getIOMetricGroup().getNumRecordsInCounter();
    bytesIn = metrics.getIOMetricGroup().getNumBytesInCounter();
    metrics.setPendingRecordsGauge(
        () -> Optional.ofNullable(fetcher).map(LogFetcher::pending).orElse(0L));
    metrics.gauge(
        "currentFetchEventTimeLag",
        () -> Optional.ofNullable(fetcher).map(LogFetcher::lagMillis).orElse(-1L));
  }

  /** The store is opened for the first split, so that a subtask without one needs no connection. */
  @Override
  public void start() {}

  @Override
  public void addSplits(List<SubscriptionSplit> added) {
    added.stream().filter(split -> settings.names().contains(split.origin)).forEach(waiting::add);
    waiting.sort(Comparator.comparing(split -> split.cursor.position()));
    admitWaiting();
  }

  @Override
  public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
    if (current == null) {
      current = handover.take();
      next = 0;
    }
    if (current == null) {
      return nothing(output);
    } else if (idle) {
      idle = false;
      output.markActive();
    }
    stamped.output = output;
    List<Change> changes = current.polled().changes();
    if (next < changes.size()) {
      emit(changes.get(next++));
    }
    if (next == changes.size()) {
      finish(current);
      current = null;
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return handover.available();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    dealt |= event instanceof SubscriptionEnumerator.Dealt;
    handover.signal();
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    handover.signal();
  }

  /** Watermark alignment pauses the subtask as a whole, since no split can run ahead of another. */
  @Override
  public void pauseOrResumeSplits(Collection<String> pause, Collection<String> resume) {}

  @Override
  public List<SubscriptionSplit> snapshotState(long id) {
    if (fetcher == null) {
      return List.of();
    }
    List<SubscriptionSplit> all =
        Stream.concat(splits.values().stream(), waiting.stream()).toList();
    try {
      return fetcher().patiently(() -> checkpoints.snapshot(id, all, fetcher().reader()));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CaptureException(Reason.CLOSED, "The task was cancelled.", "Nothing is needed.", e);
    }
  }

  @Override
  public void notifyCheckpointComplete(long id) {
    if (fetcher != null) {
      forget(checkpoints.completed(id, fetcher().reader()));
    }
  }

  @Override
  public void notifyCheckpointAborted(long id) {
    if (fetcher != null) {
      checkpoints.aborted(id, fetcher().reader());
    }
  }

  @Override
  public void close() {
    if (fetcher != null) {
      fetcher().close();
    }
  }

  private void emit(Change change) throws Exception {
    SubscriptionSplit split = split(change.subscription());
    if (split.admit(change)) {
      recordsIn.inc();
      bytesIn.inc((long) size(change.before()) + size(change.after()));
      stamped.timestamp = change.commitTime().toEpochMilli();
      emitter.change(change, split, stamped);
    }
  }

  private void emit(TableEvent event) throws Exception {
    SubscriptionSplit split = split(event.subscription());
    boolean wasDue = split.reloadDue;
    split.reloadDue &= !(event instanceof TableEvent.LoadBegan);
    // An event has no commit time. It takes the last change's, or else its version, which is near
    // one.
    stamped.timestamp = stamped.timestamp != 0 ? stamped.timestamp : event.version() / 1000;
    emitter.event(event, split, stamped);
    if (split.reloadDue != wasDue) {
      fetcher().reloadDue(split.name, split.reloadDue);
    }
  }

  private void finish(Handover.Fetched fetched) throws Exception {
    if (fetched.polled().event().isPresent()) {
      emit(fetched.polled().event().get());
    }
    // An operator's rewind can still move a split that has been drained and forgotten.
    fetched
        .polled()
        .cursors()
        .forEach((name, cursor) -> present(name).ifPresent(split -> split.moveTo(cursor)));
    List<SubscriptionSplit> over =
        fetched.over().stream().flatMap(name -> present(name).stream()).toList();
    over.forEach(split -> split.ended = true);
    if (!settings.checkpointed()) {
      fetched.polled().cursors().values().forEach(fetcher().reader()::release);
      forget(over);
    }
  }

  private InputStatus nothing(ReaderOutput<T> output) {
    if (waiting.isEmpty() && splits.values().stream().allMatch(split -> split.ended)) {
      if (noMoreSplits) {
        return InputStatus.END_OF_INPUT;
      } else if (dealt) {
        idle = true;
        output.markIdle();
      }
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  private void admitWaiting() {
    List<SubscriptionSplit> due = new ArrayList<>();
    waiting.removeIf(split -> splits.putIfAbsent(split.name, split) == null && due.add(split));
    if (due.isEmpty()) {
      return;
    } else if (fetcher == null) {
      fetcher = new LogFetcher(settings, identity, handover);
    }
    List<SubscriptionSplit> foreign =
        due.stream().filter(split -> !checkpoints.adopt(split)).toList();
    List<SubscriptionSplit> missing = fetcher().add(due);
    for (SubscriptionSplit split : missing) {
      // An operator may drop one table of a running job's pattern.
      if (!split.ended && (!split.isOfPattern() || foreign.contains(split))) {
        throw Refusals.of(
            Reason.UNKNOWN_SUBSCRIPTION,
            "Subscription "
                + split.name
                + ", which the job has been reading, was dropped with changes that the job may lack.",
            "Subscribe again, and start the job without state.");
      }
    }
    // Its last cursor can be released only once the fetcher has found its end again.
    due.forEach(split -> split.ended = false);
    forget(missing);
  }

  private void forget(List<SubscriptionSplit> over) {
    for (SubscriptionSplit split : over) {
      if (present(split.name).filter(same -> same.id == split.id).isPresent()) {
        splits.remove(split.name);
        fetcher().reader().remove(split.name);
      }
    }
    if (!over.isEmpty()) {
      admitWaiting();
      handover.signal();
    }
  }

  private Optional<SubscriptionSplit> present(String name) {
    return Optional.ofNullable(splits.get(name));
  }

  private SubscriptionSplit split(String name) {
    return Objects.requireNonNull(splits.get(name));
  }

  private LogFetcher fetcher() {
    return Objects.requireNonNull(fetcher);
  }

  private static int size(@Nullable Row row) {
    return row == null ? 0 : RowImages.size(row);
  }

  /** Gives each record the time of what it was made of. */
  private final class Stamped implements Collector<T> {
    @Nullable ReaderOutput<T> output;
    long timestamp;

    @Override
    public void collect(T record) {
      Objects.requireNonNull(output).collect(record, timestamp);
    }

    @Override
    public void close() {}
  }
}
