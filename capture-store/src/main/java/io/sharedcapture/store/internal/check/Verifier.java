package io.sharedcapture.store.internal.check;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Verification;
import io.sharedcapture.store.internal.scan.CursorCheck;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.SubscriptionTable;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Checks everything in a store, in short steps between other work, and changes nothing. */
public record Verifier(Storage store) {
  private record Checkpoint(Registration row, Bookmark released) {}

  public Verification verify(Function<String, Optional<Cursor>> target) {
    Findings findings = new Findings();
    FrameWalk walk = checkLog(findings);
    Map<String, Checkpoint> checkpoints =
        store.stepOfLongJob(tables -> checkCursors(tables, findings));
    // The target is read after the snapshot: it commits before it releases, so it cannot be behind.
    checkpoints.forEach(
        (name, checkpoint) ->
            target
                .apply(name)
                .ifPresent(cursor -> checkTarget(findings, checkpoint, Bookmark.of(cursor))));
    return new Verification(walk.frames(), walk.changes(), findings.damage());
  }

  /** Returns the streams whose frames cannot all be trusted. */
  public Set<Long> damagedStreams() {
    Findings findings = new Findings();
    checkLog(findings);
    return findings.streams();
  }

  private FrameWalk checkLog(Findings findings) {
    FrameWalk walk = store.stepOfLongJob(tables -> new FrameWalk(store, tables, findings));
    walk.run();
    ChainCheck chains = new ChainCheck();
    boolean more;
    do {
      more = store.stepOfLongJob(tables -> chains.check(tables, findings));
    } while (more);
    store.stepOfLongJob(tables -> new LinkCheck(tables, findings).run());
    return walk;
  }

  private static Map<String, Checkpoint> checkCursors(Tables tables, Findings findings) {
    Map<String, Checkpoint> newest = new LinkedHashMap<>();
    Map<Long, CursorRow> cursors = new HashMap<>(tables.cursors().all());
    for (SubscriptionTable.Stored stored : tables.subscriptions().stored()) {
      Registration row = stored.registration();
      CursorRow cursor = cursors.get(stored.id());
      Bookmark released = cursor == null ? null : cursor.released();
      if (row == null
          || released == null
          || !row.hasStarted()
          || row.phase() == Registration.Phase.DROPPED) {
        continue;
      }
      newest.put(row.name(), new Checkpoint(row, released));
      // A cursor of an earlier generation gives way to the reload if it cannot be used.
      if (released.generation() == row.generation()) {
        CursorCheck.one(tables, row, released)
            .filter(problem -> isDamage(row, problem))
            .ifPresent(problem -> findings.other(problem.detail()));
      }
    }
    return newest;
  }

  /** What follows a gap is pruned when the budget is spent. */
  private static boolean isDamage(Registration row, Problem withCursor) {
    return withCursor.reason() != Reason.CURSOR_PRUNED || row.isCapturing();
  }

  private void checkTarget(Findings findings, Checkpoint checkpoint, Bookmark target) {
    String name = checkpoint.row().name();
    if (target.subscription() == checkpoint.row().id()
        && target.position() < checkpoint.released().position()) {
      findings.other(
          "The target's cursor for " + name + " is behind what the subscription has released.");
      return;
    }
    store.stepOfLongJob(
        tables -> {
          Optional<Registration> row =
              tables.subscriptions().find(Set.of(checkpoint.row().id())).stream().findFirst();
          CursorRow now =
              tables.cursors().find(Set.of(checkpoint.row().id())).get(checkpoint.row().id());
          boolean overtaken =
              now != null
                  && now.released() != null
                  && now.released().position() > target.position()
                  && target.subscription() == now.subscription();
          if (row.isPresent()
              && !overtaken
              && target.generation() >= checkpoint.released().generation()) {
            CursorCheck.one(tables, row.get(), target)
                .filter(problem -> isDamage(row.get(), problem))
                .ifPresent(problem -> findings.other("In the target: " + problem.detail()));
          }
          return row;
        });
  }
}
