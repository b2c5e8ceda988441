package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.internal.Member.Standing;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.registry.CursorTable;
import io.sharedcapture.store.internal.scan.Bookmark;
import io.sharedcapture.store.internal.scan.CursorCheck;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Claims subscriptions for a runner and finds where each goes on, for many in a few queries. */
record Admission(StoreParts store, long runner, Roster roster, Progress progress) {

  /** Leaves each member reading, standing by, stopped or ended. */
  void admit(List<Member> candidates, String presenceLock) {
    Map<Long, CursorTable.Row> rows =
        store.use(
            tables -> {
              tables.cursors().claim(ids(candidates), presenceLock, runner);
              return tables.cursors().find(ids(candidates));
            });
    List<Member> claimed = new ArrayList<>();
    for (Member member : candidates) {
      CursorTable.Row row = rows.get(member.id);
      roster.changed(member);
      if (row == null || row.released() == null) {
        member.releasedGeneration = member.row().generation();
        stop(
            member,
            Problems.damage(
                "The cursor of subscription " + member.name + " is missing or altered."));
      } else if (row.runner() == runner) {
        member.releasedGeneration = row.released().generation();
        member.recorded = row.problem();
        claimed.add(member);
      } else {
        member.standing = Standing.STANDBY;
        member.merged = false;
        member.jumps = false;
      }
    }
    if (!claimed.isEmpty()) {
      locate(claimed, rows);
    }
  }

  private void locate(List<Member> members, Map<Long, CursorTable.Row> rows) {
    List<String> names = members.stream().map(member -> member.name).toList();
    progress.delivery().readsFrom(store.use(tables -> tables.root().read()).sourceUuid());
    Optional<Map<String, String>> committed =
        progress.callSink(
            "to read its cursors", members, () -> progress.delivery().committed(names));
    Map<Long, Link> barriers = startBarriers(members);
    Map<Long, Set<Long>> skips = store.use(tables -> tables.cursors().skips(ids(members)));
    List<Member> located = new ArrayList<>();
    List<Bookmark> jumps = new ArrayList<>();
    for (Member member : members) {
      CursorTable.Row row = Objects.requireNonNull(rows.get(member.id));
      Bookmark released = Objects.requireNonNull(row.released());
      member.skips = skips.getOrDefault(member.id, Set.of());
      member.committed =
          committed.map(cursors -> cursors.get(member.name)).orElse(released.toText());
      Optional<Problem> unusable = readCursor(member, released, barriers);
      obey(member, row);
      if (member.jumps && member.hasNewStart()) {
        jumps.add(start(member, barriers));
        located.add(member);
      } else if (member.cursor == null) {
        stop(member, unusable.orElseThrow());
      } else {
        located.add(member);
      }
    }
    progress.reposition(jumps);
    members.forEach(member -> member.jumps = false);
    check(located, rows);
  }

  /** A sink with no cursor starts where the oldest generation that is still unread does. */
  private static Optional<Problem> readCursor(
      Member member, Bookmark released, Map<Long, Link> barriers) {
    member.cursor = null;
    try {
      if (!member.committed.isEmpty()) {
        member.cursor = Bookmark.parse(member.committed);
      } else {
        member.cursor =
            released.generation() < member.row().generation() ? released : start(member, barriers);
      }
      return Optional.empty();
    } catch (CaptureException e) {
      return Optional.of(e.problem());
    }
  }

  private void obey(Member member, CursorTable.Row row) {
    Bookmark rewind = row.rewind();
    if (rewind != null) {
      // The sink can be behind the store's cursor, and a rewind must never pass what it lacks.
      Bookmark cursor = member.cursor;
      if (cursor == null || cursor.subscription() != member.id || !rewind.isAfter(cursor)) {
        progress.reposition(List.of(rewind));
      }
      store.use(tables -> tables.cursors().rewound(rewind));
      member.merged = false;
    }
    if (row.resumeId() != 0) {
      boolean atHold = row.problem() != null && row.problem().reason() == Reason.SCHEMA_CHANGED;
      member.passesHoldAt = atHold ? member.cursor : null;
      store.use(tables -> tables.cursors().resumed(member.id, row.resumeId()));
    }
  }

  private void check(List<Member> members, Map<Long, CursorTable.Row> rows) {
    record Found(Map<Long, Chain> chains, Map<Long, Link> links) {}
    Found found =
        store.snapshot(
            tables ->
                new Found(
                    tables
                        .streams()
                        .find(
                            members.stream().map(member -> member.row().range().stream()).toList()),
                    tables
                        .frames()
                        .links(
                            members.stream()
                                .map(member -> member.cursor().frame().number())
                                .toList())));
    List<Member> sound = new ArrayList<>();
    List<Bookmark> unreleased = new ArrayList<>();
    for (Member member : members) {
      Bookmark cursor = member.cursor();
      Optional<Problem> problem =
          CursorCheck.check(
              member.row(),
              cursor,
              found.chains().get(member.row().range().stream()),
              found.links().get(cursor.frame().number()));
      if (problem.isPresent()) {
        stop(member, problem.get());
        continue;
      }
      sound.add(member);
      // A crash between the sink's commit and the release leaves the store's cursor behind.
      if (!member.committed.isEmpty()
          && !cursor.equals(Objects.requireNonNull(rows.get(member.id)).released())) {
        unreleased.add(cursor);
      }
    }
    progress.settle(unreleased);
    for (Member member : sound) {
      member.stop = null;
      member.standing = member.cursor().ended() ? Standing.ENDED : Standing.READING;
    }
  }

  private static void stop(Member member, Problem problem) {
    member.standing = Standing.STOPPED;
    member.stop = problem;
    member.merged = false;
  }

  private Map<Long, Link> startBarriers(List<Member> members) {
    List<Long> frames = members.stream().map(member -> member.row().range().startFrame()).toList();
    return store.use(tables -> tables.frames().links(frames));
  }

  private static Bookmark start(Member member, Map<Long, Link> barriers) {
    return CursorCheck.start(member.row(), barriers.get(member.row().range().startFrame()));
  }

  static List<Long> ids(Collection<Member> members) {
    return members.stream().map(member -> member.id).toList();
  }
}
