package io.sharedcapture.store.internal.writing;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.check.StartCheck;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Lease;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.values.internal.RandomIds;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The capture's lease in this process's hands, and what only its holder may do. */
public final class Ownership implements AutoCloseable {
  private final Storage store;
  private final Lease lease;

  private volatile Root.@Nullable Epoch claimedEpoch;
  private volatile boolean regrouped;

  Ownership(Storage store, Lease lease) {
    this.store = store;
    this.lease = lease;
  }

  /**
   * Checks the log and returns its state. Only a store that holds nothing at all is given a first
   * resume point.
   *
   * @throws CaptureException naming the first thing that is missing or altered
   */
  public LogState load(ChainCheck chains, Supplier<ResumePoint> first) {
    return lease
        .snapshot(tables -> StartCheck.run(tables, chains))
        .orElseGet(
            () -> {
              create(first.get());
              return lease.snapshot(tables -> StartCheck.run(tables, chains)).orElseThrow();
            });
  }

  /**
   * Begins a new epoch on a log that was found sound, and discards what the last owner staged.
   * After {@link #regroup} the epoch goes on, so that consumers need not start over.
   *
   * @param standing a problem that is not known to be over
   */
  public LogWriter claim(LogState state, long budgetBytes, @Nullable Problem standing) {
    Set<Long> kept = new HashSet<>();
    state.prepared().forEach(xa -> xa.parts().forEach(part -> kept.add(part.piece().id())));
    Root claimed =
        lease.transaction(
            tables -> {
              Root root = tables.root().lock();
              if (root.headFrame() != state.root().headFrame()) {
                throw LogWriter.replaced();
              }
              boolean goesOn = regrouped && root.epoch().equals(claimedEpoch);
              tables
                  .root()
                  .claim(
                      goesOn
                          ? root.epoch()
                          : new Root.Epoch(root.epoch().number() + 1, RandomIds.next()),
                      budgetBytes,
                      standing);
              if (goesOn) {
                tables.root().note(new Freshness.Note(0, 0)); // The last term noted its stop.
              }
              List<Long> staged = tables.staging().stagedPieces();
              tables.staging().discard(staged.stream().filter(id -> !kept.contains(id)).toList());
              return tables.root().lock();
            });
    claimedEpoch = claimed.epoch();
    regrouped = false;
    return new LogWriter(store, lease, claimed);
  }

  /**
   * Carries out orders in one transaction, while nothing else is committed, and returns whether any
   * had an effect.
   */
  public boolean regroup(List<Regroup> orders) {
    lease.write(tables -> tables.parking().shutOutOlderFormats());
    regrouped =
        lease.transaction(
            tables -> {
              if (!tables.root().lock().epoch().equals(claimedEpoch)) {
                throw LogWriter.replaced();
              }
              return Regrouping.apply(tables, orders);
            });
    store.signals().registryChanged();
    return regrouped;
  }

  /**
   * Gives up all before the source's present, and returns the names of the subscriptions that will
   * be reloaded.
   */
  public List<String> acceptGap(ResumePoint present) {
    return GapAcceptance.accept(store, lease, present);
  }

  /** Returns these subscriptions as they are now. It waits for no other user of the store. */
  public List<Registration> subscriptions(Collection<Long> ids) {
    return lease.use(tables -> tables.subscriptions().find(ids));
  }

  /** Throws what ended the lease, if anything has. */
  public void check() {
    lease.check();
  }

  @Override
  public void close() {
    lease.close();
  }

  private void create(ResumePoint first) {
    lease.transaction(
        tables -> {
          tables.root().create(store.name());
          return Publication.write(
              tables, tables.root().lock(), LogCommit.Advance.of(first, 0, List.of()));
        });
  }
}
