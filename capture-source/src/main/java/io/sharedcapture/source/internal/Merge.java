package io.sharedcapture.source.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.internal.Member.Standing;
import io.sharedcapture.store.internal.scan.Bookmark;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.LogView;
import io.sharedcapture.store.internal.scan.Step;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Members that are read together, in commit order. */
final class Merge {
  /** What one turn came to. */
  enum Outcome {
    /** There may be more to read at once. */
    MORE,
    /** It delivered all that there was. */
    DRAINED,
    /** There was nothing. */
    IDLE
  }

  private final LogView.Source log;
  private final LogScan.Limits limits;
  private final Roster roster;
  private final Progress progress;
  private final Set<Member> members = new LinkedHashSet<>();
  private @Nullable ReadAhead scan;
  private long frontier;
  private boolean delivered;

  Merge(LogView.Source log, LogScan.Limits limits, Roster roster, Progress progress) {
    this.log = log;
    this.limits = limits;
    this.roster = roster;
    this.progress = progress;
  }

  Set<Member> members() {
    return members;
  }

  /** Returns the position up to which everything has been delivered. */
  long frontier() {
    return frontier;
  }

  /** Returns whether all its present members have been given everything up to a position. */
  boolean hasPassed(long position) {
    return scan != null && scan.position() >= position;
  }

  /** Returns whether the sink has taken anything since the last call. */
  boolean hasDelivered() {
    boolean any = delivered;
    delivered = false;
    return any;
  }

  void add(Member member) {
    members.add(member);
    forgetScan();
  }

  void remove(Member member) {
    if (!members.remove(member) || scan == null) {
      return;
    }
    if (scan.isAhead() && member.standing != Standing.ENDED) {
      forgetScan(); // What was read ahead may hold its changes.
    } else {
      scan.remove(member.id);
    }
  }

  void clear() {
    members.clear();
    forgetScan();
  }

  /** Delivers one event, or changes up to a point at which they are durable. */
  Outcome turn(long upTo) {
    if (members.isEmpty()) {
      return Outcome.IDLE;
    }
    ReadAhead reading = scan();
    Map<Long, Bookmark> uncommitted = new HashMap<>();
    Step step = reading.next(upTo);
    while (step instanceof Step.Changes changes && !progress.worker().isStopping()) {
      changes.moved().forEach(place -> uncommitted.put(place.subscription(), place));
      if (uncommitted.isEmpty() || progress.deliver(changes, uncommitted.values())) {
        frontier = reading.position();
        delivered |= !changes.changes().isEmpty();
        uncommitted.values().stream()
            .filter(Bookmark::ended)
            .forEach(place -> leave(place.subscription(), Standing.ENDED));
        return !changes.exhausted()
            ? Outcome.MORE
            : uncommitted.isEmpty() ? Outcome.IDLE : Outcome.DRAINED;
      }
      step = reading.next(upTo);
    }
    if (!uncommitted.isEmpty() || step instanceof Step.Changes) {
      // Half of a source transaction must not be committed, so the others read it again.
      progress.delivery().abandon();
      forgetScan();
    }
    if (step instanceof Step.Halt halt) {
      stop(halt.subscription(), halt.problem());
    } else if (step instanceof Step.Event event && uncommitted.isEmpty()) {
      pass(event);
    }
    return Outcome.MORE;
  }

  private void pass(Step.Event step) {
    Member member = roster.get(step.after().subscription());
    if (holdsAt(step.event()) && !member.cursor().equals(member.passesHoldAt)) {
      stop(member.id, Failures.holdingAt(step.event()));
    } else {
      progress.deliver(step);
      member.passesHoldAt = null;
      delivered = true;
    }
  }

  private boolean holdsAt(TableEvent event) {
    SchemaPolicy policy = progress.delivery().schemaPolicy();
    if (event instanceof TableEvent.Altered altered) {
      return policy == SchemaPolicy.HOLD
          || (policy == SchemaPolicy.ADDITIVE && !altered.isAdditive());
    }
    return policy != SchemaPolicy.FOLLOW
        && (event instanceof TableEvent.Truncated || event instanceof TableEvent.Dropped);
  }

  private void stop(long subscription, Problem problem) {
    Member member = roster.get(subscription);
    if (problem.reason() == Reason.GAP && progress.endAfterDrop(member)) {
      leave(subscription, Standing.ENDED);
    } else {
      member.stop = problem;
      leave(subscription, Standing.STOPPED);
    }
  }

  private void leave(long subscription, Standing standing) {
    // Whoever sees that it has stopped or ended finds its cursor in the store.
    progress.releases().flush();
    Member member = roster.get(subscription);
    member.standing = standing;
    member.merged = false;
    remove(member);
    roster.changed(member);
  }

  private ReadAhead scan() {
    if (scan == null) {
      List<LogScan.Member> places =
          members.stream()
              .map(member -> new LogScan.Member(member.row(), member.cursor(), member.skips))
              .toList();
      scan = new ReadAhead(new LogScan(log, places, limits));
    }
    return scan;
  }

  private void forgetScan() {
    if (scan != null) {
      scan.close();
      scan = null;
    }
  }
}
