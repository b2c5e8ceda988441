package io.sharedcapture.store.internal.log;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.Tokens;
import io.sharedcapture.store.internal.check.Verifier;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.jdbc.Lease;
import io.sharedcapture.store.internal.jdbc.StoreFormat;
import io.sharedcapture.store.internal.registry.Registration;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Gives up on everything between the resume point and the source's present, in one transaction.
 *
 * <p>A sound stream keeps its frames and gets a GAP. A damaged one is removed. Every live
 * subscription is marked for reload, and the ACK chain starts anew.
 */
public final class GapAcceptance {

  private static final Problem GAP =
      new Problem(
          Reason.GAP,
          "An operator accepted a gap in the capture.",
          "Nothing is needed: a reload has been asked for.");

  private GapAcceptance() {}

  /** Accepts the gap, and returns the names of the subscriptions that will be reloaded. */
  public static List<String> accept(StoreParts store, Lease lease, ResumePoint present) {
    lease.use(StoreFormat::recreateLostTables);
    Set<Long> damaged = new Verifier(store).damagedStreams();
    List<String> reloading =
        LogWriter.transaction(
            store,
            lease,
            tables -> {
              if (tables.root().lockIfPresent().isEmpty()) {
                tables.root().create(store.name());
              }
              Root root = tables.root().lock();
              tables
                  .root()
                  .claim(
                      new Root.Epoch(root.epoch().number() + 1, Tokens.next()),
                      root.budgetBytes(),
                      null);
              removeDamage(tables, root, present, damaged);
              List<Registration> marked = markForReload(tables, damaged);
              publishGaps(tables, present, marked);
              return marked.stream().map(Registration::name).sorted().toList();
            });
    store.signals().registryChanged();
    return reloading;
  }

  private static void removeDamage(Tables tables, Root root, ResumePoint present, Set<Long> damaged)
      throws SQLException {
    long lastFrame = tables.frames().lastNumber();
    long lastPosition =
        tables.frames().link(lastFrame).map(link -> link.header().lastPosition()).orElse(0L);
    Set<Long> removed = new TreeSet<>(damaged);
    removed.add(Chain.ACKS);
    for (long stream : removed) {
      tables.frames().deleteStream(stream);
      tables.streams().delete(stream);
    }
    tables.staging().clear();
    tables
        .root()
        .advance(
            present,
            Math.max(root.headFrame(), lastFrame),
            Math.max(root.headPosition(), lastPosition),
            tables.streams().all().values().stream().mapToLong(Chain::bytes).sum());
  }

  private static List<Registration> markForReload(Tables tables, Set<Long> damaged)
      throws SQLException {
    tables.subscriptions().deleteAltered();
    List<Registration> all =
        tables.subscriptions().all().stream()
            .map(each -> each.afterAcceptedGap(damaged.contains(each.range().stream())))
            .toList();
    tables.cursors().deleteUnreadable();
    Set<Long> strays = new TreeSet<>(tables.cursors().all().keySet());
    all.forEach(row -> strays.remove(row.id()));
    for (long subscription : strays) {
      tables.cursors().delete(subscription);
    }
    tables.subscriptions().save(all, tables.root().nextRegistryVersion(tables.root().lock()));
    return all.stream().filter(Registration::isLive).toList();
  }

  private static void publishGaps(Tables tables, ResumePoint present, List<Registration> marked)
      throws SQLException {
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
