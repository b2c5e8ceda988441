package io.sharedcapture.store.internal.writing;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.registry.Patterns;
import io.sharedcapture.store.internal.registry.ReaderWait;
import io.sharedcapture.store.internal.registry.RegistryFeed;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.threads.Signals;
import io.sharedcapture.values.internal.sql.Sql;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** All that a capture asks of the store. Commits need the {@link Ownership} that it hands out. */
public final class WriteAccess {
  private final Storage store;

  public WriteAccess(Storage store) {
    this.store = store;
  }

  public String name() {
    return store.name();
  }

  public String database() {
    return store.database();
  }

  /** Brings the store up to this version's format, if it was opened as it was. */
  public void migrate() {
    store.migrate();
  }

  /** Names the source's server. A store on any other may then write less to its binlog. */
  public void sourceIs(String serverUuid) {
    store.sourceIs(serverUuid);
  }

  /** Asks the store's server about itself. */
  public <T> T askServer(Sql.Work<T> work) {
    return store.askServer(work);
  }

  /** Takes the capture, or returns empty if another process has it for all of {@code wait}. */
  public Optional<Ownership> own(Duration lease, Duration wait) {
    return store.ownerLease(lease, wait).map(held -> new Ownership(store, held));
  }

  /** Returns whether any session on the store's server holds a named lock. */
  public boolean isLockHeld(String name) {
    return store.use(tables -> tables.root().isLockHeld(name));
  }

  public CaptureRemoval removal() {
    return new CaptureRemoval(store);
  }

  /** Returns the root row, unless the capture has never been started. */
  public Optional<Root> root() {
    return store.use(tables -> tables.root().find());
  }

  /** Returns the bytes that count against the budget. */
  public long logBytes() {
    return store.use(tables -> tables.root().read()).logBytes();
  }

  /** Returns the bytes of a load's chunks that its consumer has not released. */
  public long unreadChunkBytes(long subscription) {
    return store.use(tables -> tables.pieces().unreadChunkBytes(subscription));
  }

  /** Returns the end of a sentence that names who holds most of the budget, with its full stop. */
  public String holders() {
    return Holders.clause(store);
  }

  /** Returns how up to date the log is, as far as the store shows. */
  public Freshness freshness() {
    return store.snapshot(
        tables ->
            tables
                .root()
                .find()
                .map(root -> Freshness.of(root, tables.root().isOwned(), tables.root().lastNote()))
                .orElse(new Freshness(0, true)));
  }

  /** Records why a process could not read, unless another is reading. */
  public void reportIfUnowned(Problem problem) {
    store.write(tables -> tables.root().reportIfUnowned(problem));
  }

  public Intents intents() {
    return new Intents(store);
  }

  public ParkingAccess parking() {
    return new ParkingAccess(store);
  }

  public Patterns patterns() {
    return new Patterns(store);
  }

  public ListenerCursors listenerCursors() {
    return new ListenerCursors(store);
  }

  /** Returns a feed of each subscription that changes from now on. */
  public RegistryFeed feedFromNow() {
    return new RegistryFeed(store, root().map(Root::registryVersion).orElse(0L));
  }

  /** Returns a feed of every subscription, and then of each that changes. */
  public RegistryFeed feed() {
    return new RegistryFeed(store, 0);
  }

  /** Returns where to wait for this process's changes to subscriptions. */
  public Signals.Waiter newWaiter() {
    return store.signals().newWaiter();
  }

  /**
   * Returns whether a consumer in this process would take one of these streams' changes at once.
   */
  public boolean isAwaited(Set<Long> streams) {
    return store.signals().isAwaited(streams);
  }

  public ReaderWait readerWait(Duration timeout) {
    return new ReaderWait(store, timeout);
  }

  /** Prunes what may go, and returns whether it has left some of that for the next call. */
  public boolean prune(Duration replayWindow, BooleanSupplier stopping) {
    return new Pruner(store).prune(replayWindow, stopping);
  }

  /** Frees at once what only dropped subscriptions held. It needs no owner. */
  public void pruneDropped() {
    new Pruner(store).pruneStreams(() -> false);
  }

  /**
   * Removes a few rows that nothing refers to, and returns whether there were any.
   *
   * @param seenVersion the registry version up to which the reader knows of drops
   */
  public boolean sweep(long seenVersion) {
    return new Sweeper(store).sweep(seenVersion);
  }

  /** Goes on with the check of the chains that start-up began. */
  public void goOnWith(ChainCheck chains) {
    chains.goOn(store);
  }
}
