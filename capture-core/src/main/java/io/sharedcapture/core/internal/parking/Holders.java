package io.sharedcapture.core.internal.parking;

import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Census;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.Registration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sorts subscriptions into {@link Holder}s, and remembers when each last moved. */
final class Holders {

  /** How long a consumer may keep the others waiting. */
  static final Duration PATIENCE = Duration.ofSeconds(3);

  private record Seen(long progress, long since) {}

  private Map<Long, Seen> seen = Map.of();

  List<Holder> of(Census census, long now) {
    Map<Long, List<Registration>> byKey = new LinkedHashMap<>();
    for (Registration row : census.subscriptions()) {
      CursorRow cursor = census.cursors().get(row.id());
      // The owner itself releases what listeners have had time to read.
      if (row.hasStarted()
          && !row.name().startsWith(PatternRow.OF_LISTENERS)
          && cursor != null
          && cursor.released() != null
          && (cursor.rewind() != null || !cursor.released().ended())) {
        byKey.computeIfAbsent(Holder.keyOf(row, cursor), key -> new ArrayList<>()).add(row);
      }
    }
    Map<Long, Seen> before = seen;
    seen = new HashMap<>();
    List<Holder> holders = new ArrayList<>();
    byKey.forEach((key, rows) -> holders.add(holder(census, key, rows, before.get(key), now)));
    return holders;
  }

  private Holder holder(
      Census census, long key, List<Registration> rows, @Nullable Seen last, long now) {
    Map<Long, Long> bytes = new HashMap<>();
    long progress = 0;
    boolean present = false;
    boolean failing = false;
    boolean stopped = false;
    for (Registration row : rows) {
      CursorRow cursor = Objects.requireNonNull(census.cursors().get(row.id()));
      Bookmark released = Objects.requireNonNull(cursor.released());
      Bookmark rewind = cursor.rewind();
      long needless =
          Math.min(
              released.releasedFrame(), rewind == null ? Long.MAX_VALUE : rewind.releasedFrame());
      for (Forks.Leg leg : census.forks().path(row.range().stream())) {
        Chain chain = census.chains().get(leg.stream());
        if (chain != null && leg.upTo() > needless) {
          bytes.merge(leg.stream(), bytesAfter(chain, needless), Math::max);
        }
      }
      progress += released.position();
      present |= Holder.hasConsumer(row, cursor);
      // A consumer also repeats what holds a load back.
      CursorRow.Report report = cursor.report();
      failing |= report != null && !report.problem().equals(row.problem());
      stopped |= report != null && report.stop() != null && rewind == null;
    }
    boolean drained = bytes.values().stream().allMatch(held -> held == 0);
    long since = drained || last == null || last.progress() != progress ? now : last.since();
    seen.put(key, new Seen(progress, since));
    Holder.Presence presence = Holder.Presence.READING;
    if (key == Holder.AWAITED) {
      presence = Holder.Presence.AWAITED;
    } else if (!present || (stopped && !drained)) {
      presence = Holder.Presence.AWAY;
    } else if (failing) {
      presence = Holder.Presence.FAILING;
    } else if (now - since >= PATIENCE.toNanos()) {
      presence = Holder.Presence.SILENT;
    }
    return new Holder(key, rows, presence, bytes);
  }

  /**
   * An estimate by frame numbers, which needs no query. It becomes exact once half of the budget is
   * used, because all that was released is then pruned.
   */
  private static long bytesAfter(Chain chain, long frame) {
    long head = chain.head().number();
    long floor = chain.floor().number();
    return frame >= head || floor >= head
        ? 0
        : Math.max(
            1, (long) ((double) chain.bytes() * (head - Math.max(frame, floor)) / (head - floor)));
  }
}
