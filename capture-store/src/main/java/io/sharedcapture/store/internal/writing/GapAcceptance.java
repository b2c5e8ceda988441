package io.sharedcapture.store.internal.writing;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.check.Verifier;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Lease;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.values.internal.RandomIds;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Gives up on everything between the resume point and the source's present, in one transaction.
 *
 * <p>A sound stream keeps its frames and gets a GAP. A damaged one is removed. Every live
 * subscription is marked for reload, and the ACK chain starts anew.
 */
final class GapAcceptance {

  private static final Problem GAP =
      new Problem(
          Reason.GAP,
          "An operator accepted a gap in the capture.",
          "Nothing is needed: a reload has been asked for.");

  private GapAcceptance() {}

  /** Accepts the gap, and returns the names of the subscriptions that will be reloaded. */
  static List<String> accept(Storage store, Lease lease, ResumePoint present) {
    store.recreateLostTables();
    Set<Long> damaged =
        store
            .use(tables -> tables.parking().forks())
            .withRelatives(new Verifier(store).damagedStreams());
    List<String> reloading =
        lease.transaction(
            tables -> {
              if (tables.root().lockIfPresent().isEmpty()) {
                tables.root().create(store.name());
              }
              Root root = tables.root().lock();
              tables
                  .root()
                  .claim(
                      new Root.Epoch(root.epoch().number() + 1, RandomIds.next()),
                      root.budgetBytes(),
                      null);
              removeDamage(tables, present, damaged);
              List<Registration> marked = markForReload(tables, damaged);
              publishGaps(tables, present, marked);
              Regrouping.giveUp(tables, GAP);
              return marked.stream().map(Registration::name).sorted().toList();
            });
    store.signals().registryChanged();
    return reloading;
  }

  private static void removeDamage(Tables tables, ResumePoint present, Set<Long> damaged) {
    long lastFrame = tables.frames().lastNumber();
    long lastPosition =
        tables.frames().link(lastFrame).map(link -> link.header().lastPosition()).orElse(0L);
    Set<Long> removed = new TreeSet<>(damaged);
    removed.add(Chain.ACKS);
    for (long stream : removed) {
      tables.frames().deleteStream(stream);
      tables.streams().delete(stream);
      tables.parking().forget(stream);
    }
    tables.staging().clear();
    Root claimed = tables.root().lock();
    tables
        .root()
        .advanceLocked(
            claimed,
            claimed.advancedTo(
                present,
                Math.max(claimed.headFrame(), lastFrame),
                Math.max(claimed.headPosition(), lastPosition),
                tables.streams().all().values().stream().mapToLong(Chain::bytes).sum()));
  }

  private static List<Registration> markForReload(Tables tables, Set<Long> damaged) {
    tables.subscriptions().stored().stream()
        .filter(row -> row.registration() == null)
        .forEach(row -> tables.subscriptions().delete(row.id()));
    List<Registration> all =
        tables.subscriptions().all().stream()
            .map(each -> each.afterAcceptedGap(damaged.contains(each.range().stream())))
            .toList();
    Set<Long> ids = all.stream().map(Registration::id).collect(Collectors.toSet());
    for (CursorRow cursor : tables.cursors().all().values()) {
      if (cursor.released() == null || !ids.contains(cursor.subscription())) {
        tables.cursors().delete(cursor.subscription());
      }
    }
    tables.subscriptions().save(all, tables.root().nextRegistryVersion(tables.root().lock()));
    return all.stream().filter(Registration::isLive).toList();
  }

  private static void publishGaps(Tables tables, ResumePoint present, List<Registration> marked) {
    Root root = tables.root().lock();
    Set<Long> streams = new TreeSet<>();
    marked.stream()
        .filter(Registration::isCapturing)
        .forEach(each -> streams.add(each.range().stream()));
    long position = root.headPosition();
    List<Draft> gaps = new ArrayList<>();
    for (long stream : streams) {
      gaps.add(Draft.gap(stream, ++position, GAP));
    }
    // An empty ACK anchors the new chain, so that it need not cover the frames that were kept.
    Publication.write(tables, root, LogCommit.Advance.of(present, root.headPosition(), List.of()));
    Publication.write(tables, tables.root().lock(), LogCommit.Advance.of(present, position, gaps));
  }
}
