package io.sharedcapture.source.internal;

import io.sharedcapture.error.Problem;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.state.CursorRow.Report;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A reader's members, and the telling of their status to the host and the store. */
final class Roster {
  private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

  private final ReadAccess store;
  private final Consumer<ConsumerStatus> listener;

  private final Map<Long, Member> members = new LinkedHashMap<>();
  private final Set<Member> unpublished = new LinkedHashSet<>();
  private final Set<Member> unrecorded = new LinkedHashSet<>();
  private final Map<Member, Report> recorded = new HashMap<>();
  private final Map<Member, Problem> troubles = new HashMap<>();
  private final Map<String, ConsumerStatus> published = new ConcurrentSkipListMap<>();
  private @Nullable Problem stall;

  Roster(ReadAccess store, Consumer<ConsumerStatus> listener) {
    this.store = store;
    this.listener = listener;
  }

  /** Returns the statuses by name. Any thread may use the map. */
  Map<String, ConsumerStatus> published() {
    return published;
  }

  Collection<Member> all() {
    return members.values();
  }

  List<Member> where(Predicate<Member> test) {
    return members.values().stream().filter(test).toList();
  }

  boolean has(long id) {
    return members.containsKey(id);
  }

  Member get(long id) {
    return Objects.requireNonNull(members.get(id));
  }

  void add(Member member) {
    members.put(member.id, member);
    changed(member);
  }

  void remove(Member member) {
    members.remove(member.id);
    unpublished.remove(member);
    unrecorded.remove(member);
    recorded.remove(member);
    troubles.remove(member);
    published.remove(member.name);
  }

  void changed(Member member) {
    unpublished.add(member);
    unrecorded.add(member);
  }

  /** Notes what the store shows for a member that has just been claimed. */
  void found(Member member, @Nullable Report report) {
    recorded.compute(member, (same, old) -> report);
  }

  void trouble(Collection<Member> affected, Problem problem) {
    affected.forEach(member -> troubles.put(member, problem));
    affected.forEach(this::changed);
  }

  boolean isTroubled(long id) {
    return troubles.containsKey(members.get(id));
  }

  void troubleIsOver() {
    troubles.keySet().forEach(this::changed);
    troubles.clear();
  }

  /** Shows on every member that the host's code does not return; null once it has. */
  void stall(@Nullable Problem problem) {
    stall = problem;
    all().forEach(this::changed);
  }

  /** Tells the host of each status that has changed. */
  void publish() {
    for (Member member : unpublished) {
      ConsumerStatus status = status(member);
      if (!status.equals(published.put(member.name, status))) {
        announce(status);
      }
    }
    unpublished.clear();
  }

  /** Writes changed problems to the store, where an operator in another process sees them. */
  void record() {
    Map<Optional<Report>, List<Member>> due = new HashMap<>();
    for (Member member : unrecorded) {
      Optional<Report> report =
          status(member)
              .problem()
              .map(problem -> new Report(problem, member.mark(), member.setbacks() > 0));
      // An earlier stop stays on record until the member has got past it.
      if (!report.equals(Optional.ofNullable(recorded.get(member)))
          && (report.isPresent() || !member.facesEarlierStop())) {
        due.computeIfAbsent(report, same -> new ArrayList<>()).add(member);
      }
    }
    due.forEach(
        (report, group) -> {
          store.report(ids(group), report.orElse(null));
          group.forEach(member -> found(member, report.orElse(null)));
        });
    unrecorded.clear();
  }

  /** Shows that nothing reads any more. The listener is not told of what the host did itself. */
  void close(Problem why, boolean expected) {
    for (ConsumerStatus last : List.copyOf(published.values())) {
      if (last.state() != ConsumerStatus.State.ENDED
          && last.state() != ConsumerStatus.State.STOPPED) {
        ConsumerStatus status =
            new ConsumerStatus(last.subscription(), ConsumerStatus.State.STOPPED, Optional.of(why));
        published.put(last.subscription(), status);
        if (!expected) {
          announce(status);
        }
      }
    }
  }

  static List<Long> ids(Collection<Member> members) {
    return members.stream().map(member -> member.id).toList();
  }

  private ConsumerStatus status(Member member) {
    return member.status(stall != null ? stall : troubles.get(member));
  }

  private void announce(ConsumerStatus status) {
    if (status.state() == ConsumerStatus.State.STOPPED) {
      LOG.warn("Subscription {} stopped: {}", status.subscription(), status.problem().orElse(null));
    }
    try {
      listener.accept(status);
    } catch (RuntimeException | Error e) {
      LOG.warn("The consumer's listener failed", e);
    }
  }
}
