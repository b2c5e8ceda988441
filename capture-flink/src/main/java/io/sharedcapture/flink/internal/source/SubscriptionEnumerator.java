package io.sharedcapture.flink.internal.source;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.flink.internal.source.EnumeratorState.Known;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deals the subscriptions that {@link Discovery} finds to the subtasks, in turn. */
final class SubscriptionEnumerator implements SplitEnumerator<SubscriptionSplit, EnumeratorState> {
  private static final Logger LOG = LoggerFactory.getLogger(SubscriptionEnumerator.class);
  private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

  /**
   * Tells a reader that it has its share of all that there is now, so that without one it is idle.
   */
  record Dealt() implements SourceEvent {}

  private final SplitEnumeratorContext<SubscriptionSplit> context;
  private final Discovery discovery;
  private final Set<Known> known = new HashSet<>();
  private final Map<Integer, List<SubscriptionSplit>> unassigned = new ConcurrentHashMap<>();
  private final AtomicLong unassignedCount = new AtomicLong();
  private int turn;
  private boolean looked;
  private boolean complete;

  SubscriptionEnumerator(
      SplitEnumeratorContext<SubscriptionSplit> context,
      SourceSettings settings,
      EnumeratorState state) {
    this.context = context;
    this.discovery = new Discovery(settings, state.known());
    state.known().stream()
        .filter(each -> settings.names().contains(each.origin()))
        .forEach(known::add);
    turn = known.size();
    state.unassigned().forEach(this::queue);
  }

  @Override
  public void start() {
    context.metricGroup().setUnassignedSplitsGauge(unassignedCount::get);
    context.callAsync(discovery::look, this::take, 0, LOOK_EVERY.toMillis());
  }

  @Override
  public void addReader(int subtask) {
    deal(subtask);
  }

  @Override
  public void addSplitsBack(List<SubscriptionSplit> splits, int subtask) {
    unassigned.computeIfAbsent(subtask, same -> new ArrayList<>()).addAll(splits);
    unassignedCount.addAndGet(splits.size());
  }

  /** Readers never ask. */
  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  @Override
  public EnumeratorState snapshotState(long checkpoint) {
    return new EnumeratorState(
        Set.copyOf(known), unassigned.values().stream().flatMap(List::stream).toList());
  }

  @Override
  public void close() {
    discovery.close();
  }

  private void take(Discovery.@Nullable Found found, @Nullable Throwable failure) {
    if (looked && failure instanceof CaptureException e && e.reason() == Reason.STORE_UNAVAILABLE) {
      LOG.warn("New tables could not be looked for, and will be again: {}", e.getMessage());
      return;
    } else if (found == null) {
      throw failure instanceof RuntimeException e ? e : new FlinkRuntimeException(failure);
    }
    known.addAll(found.met());
    known.removeAll(found.gone());
    found.splits().forEach(this::queue);
    if (!looked || found.complete() != complete || !found.splits().isEmpty()) {
      looked = true;
      complete = found.complete();
      List.copyOf(context.registeredReaders().keySet()).forEach(this::deal);
    }
  }

  private void queue(SubscriptionSplit split) {
    addSplitsBack(List.of(split), Math.floorMod(turn++, context.currentParallelism()));
  }

  private void deal(int subtask) {
    List<SubscriptionSplit> splits = unassigned.remove(subtask);
    if (splits != null && !splits.isEmpty()) {
      unassignedCount.addAndGet(-splits.size());
      context.assignSplits(new SplitsAssignment<>(Map.of(subtask, splits)));
    }
    if (looked) {
      context.sendEventToSourceReader(subtask, new Dealt());
    }
    if (complete) {
      context.signalNoMoreSplits(subtask);
    }
  }
}
