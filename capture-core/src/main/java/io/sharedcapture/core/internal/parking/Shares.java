package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.binlog.Points;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Census;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Regroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How the budget is shared out, as of one census. Each limit is a part of what the streams that
 * stand still leave free, so there is room however many of them there are.
 *
 * <pre>
 * consumers that are away or fail   are parked at 3/4 of what is left of the first half, or 1/16 of the free room
 * loads                             wait at 5/8 of the free room
 * the main reader                   waits at 3/4 of it
 * a catch-up                        waits at 1/3 of it, or at 1/16 for a consumer that fails
 * </pre>
 */
public final class Shares {

  /** Parked streams that can be read for together. */
  public record Party(ParkedPlace place, Set<Long> streams) {}

  private final Census census;
  private final List<Holder> holders;
  private final long budget;

  /** The streams that the main reader writes. */
  private final Set<Long> flowing = new HashSet<>();

  /** The parked streams that someone captures through. */
  private final Set<Long> waiting = new HashSet<>();

  private final Map<Long, List<Holder>> byStream = new HashMap<>();
  private final Map<Long, List<Registration>> rows;
  private final Map<Long, Long> unread = new HashMap<>();
  private final Map<Long, Long> idle = new HashMap<>();
  private final long flowingBytes;
  private final long stillBytes;
  private final long idleBytes;

  Shares(Census census, List<Holder> holders, long budget) {
    this.census = census;
    this.holders = holders;
    this.budget = budget;
    this.rows =
        census.subscriptions().stream().collect(Collectors.groupingBy(row -> row.range().stream()));
    census.subscriptions().stream()
        .filter(Registration::isCapturing)
        .forEach(row -> (row.isParked() ? waiting : flowing).add(row.range().stream()));
    for (Holder holder : holders) {
      holder
          .bytes()
          .forEach(
              (stream, bytes) -> {
                byStream.computeIfAbsent(stream, same -> new ArrayList<>(1)).add(holder);
                unread.merge(stream, bytes, Math::max);
                if (holder.presence() != Holder.Presence.READING && flowing.contains(stream)) {
                  idle.merge(stream, bytes, Math::max);
                }
              });
    }
    flowingBytes = sum(unread, flowing::contains);
    stillBytes = sum(unread, stream -> !flowing.contains(stream));
    idleBytes = sum(idle, stream -> true);
  }

  Census census() {
    return census;
  }

  /**
   * Returns the log's size at which no commit is made. Only a huge transaction takes it past the
   * budget.
   */
  long ceiling() {
    return stillBytes + free(stillBytes);
  }

  /** Returns the most that a commit may ask to have free below the ceiling. */
  long mostHeadroom() {
    return free(stillBytes) / 2;
  }

  /** Returns whether consumers that do not read would keep too much, with some bytes more. */
  boolean idleHoldTooMuch(Map<Long, Long> coming) {
    return idleBytes + sum(coming, idle::containsKey)
        > Math.max((budget / 2 - stillBytes) / 4 * 3, free(stillBytes) / 16);
  }

  /**
   * Returns whether the main reader must wait for its consumers. It does not for a commit that
   * could never fit.
   */
  boolean isFull(Map<Long, Long> stored, Map<Long, Long> coming) {
    long held = flowingBytes + sum(stored, flowing::contains);
    long more = sum(coming, flowing::contains);
    return more > 0
        && held - idleBytes > free(stillBytes) / 8
        && held + more > free(stillBytes) / 4 * 3;
  }

  boolean hasRoomForLoads(Map<Long, Long> stored, long logBytes, long reserved) {
    long room = free(stillBytes) / 8 * 5;
    return flowingBytes + sum(stored, flowing::contains) + reserved <= room
        && logBytes + reserved <= Math.max(budget / 4 * 3, stillBytes + room);
  }

  /** Parks the consumers that do not read, but for those that keep next to nothing. */
  List<Regroup> parkIdle(Map<Long, Long> coming) {
    List<Holder> idlers =
        holders.stream()
            .filter(
                holder ->
                    holder.presence() != Holder.Presence.READING && weight(holder, coming) > 0)
            .toList();
    long all = idlers.stream().mapToLong(holder -> weight(holder, coming)).sum();
    return park(
        idlers.stream()
            .filter(holder -> weight(holder, coming) >= all / 4 / idlers.size())
            .toList());
  }

  /** Parks the consumer that keeps the most, if that can help anyone else. */
  List<Regroup> parkSlowest(Map<Long, Long> coming) {
    List<Holder> served =
        holders.stream()
            .filter(holder -> holder.bytes().keySet().stream().anyMatch(flowing::contains))
            .toList();
    boolean othersWait =
        served.size() > 1
            || !waiting.isEmpty()
            || census.subscriptions().stream()
                .anyMatch(row -> row.operation().kind() != Registration.Operation.Kind.NONE);
    return othersWait
        ? park(
            served.stream().max(Comparator.comparingLong(holder -> weight(holder, coming))).stream()
                .toList())
        : List.of();
  }

  /** Returns what must be done to parked streams before they are read for, or instead. */
  List<Regroup> chores() {
    List<Regroup> orders = new ArrayList<>();
    for (Registration row : census.subscriptions()) {
      ParkedStream parked = census.parked().get(row.range().stream());
      ResumePoint stopAt = row.parked() == null ? null : row.parked().stopAt();
      if (parked != null && stopAt != null && Points.covers(parked.place().point(), stopAt)) {
        orders.add(new Regroup.End(row.id()));
      }
    }
    if (!waiting.containsAll(census.parked().keySet())) {
      orders.add(new Regroup.Tidy());
    }
    for (long stream : waiting) {
      List<Holder> sharing = byStream.getOrDefault(stream, List.of());
      if (sharing.size() > 1) {
        sharing.stream()
            .filter(holder -> captures(holder, stream) && isReady(holder, Set.of(stream)))
            .findFirst()
            .ifPresent(leaving -> orders.add(keep(stream, key -> key != leaving.key())));
      }
    }
    return orders;
  }

  /** Returns the parked streams whose consumers can take more. */
  public List<Party> ready() {
    record Key(ParkedPlace place, Holder.Presence presence) {}
    Map<Key, Set<Long>> parties = new LinkedHashMap<>();
    for (Holder holder : holders) {
      Map<ParkedPlace, Set<Long>> byPlace = new LinkedHashMap<>();
      for (Registration row : holder.rows()) {
        ParkedStream parked = census.parked().get(row.range().stream());
        if (parked != null && row.isCapturing()) {
          byPlace.computeIfAbsent(parked.place(), place -> new HashSet<>()).add(parked.stream());
        }
      }
      byPlace.forEach(
          (place, streams) -> {
            if (isReady(holder, streams)
                && streams.stream()
                    .allMatch(stream -> byStream.getOrDefault(stream, List.of()).size() == 1)) {
              parties
                  .computeIfAbsent(new Key(place, holder.presence()), key -> new HashSet<>())
                  .addAll(streams);
            }
          });
    }
    return parties.entrySet().stream()
        .map(party -> new Party(party.getKey().place(), party.getValue()))
        .filter(party -> credit(party.streams()) > 0)
        .toList();
  }

  /** Returns how many more bytes may be written to parked streams. */
  public long credit(Set<Long> streams) {
    long held = sum(unread, streams::contains);
    long credit = free(stillBytes - held) / 3 - held;
    for (Holder holder : holders) {
      if (holder.bytes().keySet().stream().anyMatch(streams::contains)) {
        credit = Math.min(credit, allowance(holder, streams) - holder.bytesOn(streams::contains));
      }
    }
    return credit;
  }

  /** Returns where the unsubscribed subscriptions on some streams end. */
  public Set<ResumePoint> stopsOn(Set<Long> streams) {
    return streams.stream()
        .flatMap(this::on)
        .filter(Registration::isEnding)
        .map(row -> Objects.requireNonNull(Objects.requireNonNull(row.parked()).stopAt()))
        .collect(Collectors.toSet());
  }

  private boolean isReady(Holder holder, Set<Long> streams) {
    // One that hangs must not be caught up with, only to be parked again.
    int parts = holder.presence() == Holder.Presence.SILENT ? 10 : 2;
    return holder.bytesOn(streams::contains) < allowance(holder, streams) / parts;
  }

  private long allowance(Holder holder, Set<Long> streams) {
    long others = stillBytes - holder.bytesOn(streams::contains);
    return switch (holder.presence()) {
      case READING, SILENT -> free(others) / 3;
      case FAILING -> free(others) / 16;
      case AWAY -> 0;
      // A first step tells the time of its place, which the warning of a purge needs.
      case AWAITED ->
          Math.max(
              census.roomForStarts() - others,
              streams.stream()
                      .map(census.parked()::get)
                      .anyMatch(parked -> parked != null && parked.place().completeTo() == 0)
                  ? free(others) / 16
                  : 0);
    };
  }

  private long free(long still) {
    return Math.max(budget - still, budget / 8);
  }

  /** Returns what a holder would keep on the streams that flow. */
  private long weight(Holder holder, Map<Long, Long> coming) {
    return holder.bytes().entrySet().stream()
        .filter(held -> flowing.contains(held.getKey()))
        .mapToLong(held -> held.getValue() + coming.getOrDefault(held.getKey(), 0L))
        .sum();
  }

  private List<Regroup> park(List<Holder> parked) {
    Set<Long> keys = parked.stream().map(Holder::key).collect(Collectors.toSet());
    return parked.stream()
        .flatMap(holder -> holder.bytes().keySet().stream())
        .filter(flowing::contains)
        .distinct()
        .sorted()
        .map(stream -> keep(stream, keys::contains))
        .toList();
  }

  private Regroup keep(long stream, Predicate<Long> holderKeys) {
    return new Regroup.Park(
        stream,
        on(stream)
            .filter(row -> holderKeys.test(keyOf(row)))
            .map(Registration::id)
            .collect(Collectors.toSet()));
  }

  private boolean captures(Holder holder, long stream) {
    return on(stream).anyMatch(row -> row.isCapturing() && keyOf(row) == holder.key());
  }

  private Stream<Registration> on(long stream) {
    return rows.getOrDefault(stream, List.of()).stream();
  }

  private long keyOf(Registration row) {
    CursorRow cursor = census.cursors().get(row.id());
    return cursor == null || cursor.released() == null ? row.id() : Holder.keyOf(row, cursor);
  }

  private static long sum(Map<Long, Long> bytes, Predicate<Long> streams) {
    return bytes.entrySet().stream()
        .filter(entry -> streams.test(entry.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }
}
