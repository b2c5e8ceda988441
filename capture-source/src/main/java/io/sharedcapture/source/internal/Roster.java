package io.sharedcapture.source.internal;

import io.sharedcapture.error.Problem;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.store.internal.StoreParts;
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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A runner's members, and the publishing of their status to the host and the store. */
final class Roster {
  private static final Logger LOG = LoggerFactory.getLogger(Roster.class);

  private final StoreParts store;
  private final long runner;
  private final Consumer<ConsumerStatus> listener;
  private final boolean follows;
  private final Map<Long, Member> members = new LinkedHashMap<>();
  private final Set<Member> changed = new LinkedHashSet<>();
  private final Set<Member> unrecorded = new LinkedHashSet<>();
  private final Set<Member> troubled = new LinkedHashSet<>();
  private final Map<String, ConsumerStatus> published = new ConcurrentSkipListMap<>();

  Roster(StoreParts store, long runner, Consumer<ConsumerStatus> listener, boolean follows) {
    this.store = store;
    this.runner = runner;
    this.listener = listener;
    this.follows = follows;
  }

  /** May be called from any thread. */
  List<ConsumerStatus> status() {
    return List.copyOf(published.values());
  }

  /** May be called from any thread. */
  Optional<ConsumerStatus> status(String name) {
    return Optional.ofNullable(published.get(name));
  }

  /**
   * Shows a subscription that the runner's thread has yet to see. May be called from any thread.
   */
  void expect(String name) {
    published.putIfAbsent(
        name, new ConsumerStatus(name, ConsumerStatus.State.STARTING, Optional.empty()));
  }

  Collection<Member> all() {
    return members.values();
  }

  List<Member> named(String name) {
    return members.values().stream().filter(member -> member.name.equals(name)).toList();
  }

  @Nullable Member find(long id) {
    return members.get(id);
  }

  Member get(long id) {
    return Objects.requireNonNull(members.get(id));
  }

  void add(Member member) {
    members.put(member.id, member);
    changed.add(member);
  }

  void remove(Member member) {
    members.remove(member.id);
    changed.remove(member);
    unrecorded.remove(member);
    troubled.remove(member);
    published.remove(member.name);
  }

  void changed(Member member) {
    changed.add(member);
  }

  void trouble(Collection<Member> affected, Problem problem) {
    for (Member member : affected) {
      member.trouble = problem;
      troubled.add(member);
      changed.add(member);
    }
  }

  void troubleIsOver() {
    troubled.forEach(member -> member.trouble = null);
    changed.addAll(troubled);
    troubled.clear();
  }

  /** Tells the host of each status that has changed. */
  void publish() {
    for (Member member : changed) {
      ConsumerStatus status = member.status(follows);
      if (!status.problem().equals(Optional.ofNullable(member.recorded))) {
        unrecorded.add(member);
      }
      if (!status.equals(published.put(member.name, status))) {
        announce(status);
      }
    }
    changed.clear();
  }

  /** Writes changed problems to the store, where an operator in another process sees them. */
  void record() {
    Map<Optional<Problem>, List<Member>> byProblem = new HashMap<>();
    for (Member member : unrecorded) {
      byProblem
          .computeIfAbsent(member.status(follows).problem(), problem -> new ArrayList<>())
          .add(member);
    }
    byProblem.forEach(
        (problem, group) -> {
          List<Long> ids = group.stream().map(member -> member.id).toList();
          store.use(tables -> tables.cursors().report(ids, runner, problem.orElse(null)));
          group.forEach(member -> member.recorded = problem.orElse(null));
        });
    unrecorded.clear();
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
