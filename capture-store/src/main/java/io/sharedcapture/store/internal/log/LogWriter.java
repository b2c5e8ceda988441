package io.sharedcapture.store.internal.log;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.Tokens;
import io.sharedcapture.store.internal.check.LogState;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.jdbc.Lease;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The owner's side of the log. Every commit locks the root row and checks the owner's epoch.
 *
 * <p>A commit that throws has an unknown outcome and ends the lease. It is not retried here: the
 * next owner, which gets the lease only once this session has ended, reads what the store holds.
 */
public final class LogWriter {
  private final StoreParts store;
  private final Lease lease;
  private final Root.Epoch epoch;
  private final long budgetBytes;
  private volatile long logBytes;

  private LogWriter(StoreParts store, Lease lease, Root claimed, long budgetBytes) {
    this.store = store;
    this.lease = lease;
    this.epoch = claimed.epoch();
    this.budgetBytes = budgetBytes;
    this.logBytes = claimed.logBytes();
  }

  /** Commits an empty capture's first resume point. */
  public static void create(StoreParts store, Lease lease, ResumePoint first) {
    transaction(
        store,
        lease,
        tables -> {
          tables.root().create(store.name());
          return Publication.write(
              tables, tables.root().lock(), LogCommit.Advance.of(first, 0, List.of()));
        });
  }

  /**
   * Begins a new epoch on a log that was found sound, and discards what the last owner staged.
   *
   * @param standing a problem that is not known to be over
   */
  public static LogWriter claim(
      StoreParts store, Lease lease, LogState state, long budgetBytes, @Nullable Problem standing) {
    Set<Long> kept = new HashSet<>();
    state.prepared().forEach(xa -> xa.parts().forEach(part -> kept.add(part.piece().id())));
    Root claimed =
        transaction(
            store,
            lease,
            tables -> {
              Root root = tables.root().lock();
              if (root.headFrame() != state.root().headFrame()) {
                throw replaced();
              }
              tables
                  .root()
                  .claim(
                      new Root.Epoch(root.epoch().number() + 1, Tokens.next()),
                      budgetBytes,
                      standing);
              List<Long> staged = tables.staging().stagedPieces();
              tables.staging().discard(staged.stream().filter(id -> !kept.contains(id)).toList());
              return tables.root().lock();
            });
    return new LogWriter(store, lease, claimed, budgetBytes);
  }

  /** Commits durably and returns true, or writes nothing and returns false: the budget is spent. */
  public boolean commit(LogCommit commit) {
    record Outcome(boolean stored, Optional<Publication> publication) {}
    Outcome outcome =
        transaction(
            store,
            lease,
            tables -> {
              Root root = tables.root().lock();
              if (!root.epoch().equals(epoch)) {
                throw replaced();
              }
              logBytes = root.logBytes();
              if (root.logBytes() >= budgetBytes && commit.needsRoom()) {
                return new Outcome(false, Optional.empty());
              }
              tables.staging().stage(commit.staged());
              LogCommit.Advance advance = commit.advance();
              return new Outcome(
                  true,
                  advance == null
                      ? Optional.empty()
                      : Optional.of(Publication.write(tables, root, advance)));
            });
    outcome.publication().ifPresent(this::announce);
    return outcome.stored();
  }

  public Root.Epoch epoch() {
    return epoch;
  }

  /** Returns the bytes that counted against the budget at the last commit. */
  public long logBytes() {
    return logBytes;
  }

  private void announce(Publication publication) {
    logBytes = publication.logBytes();
    if (publication.registryChanged()) {
      store.signals().registryChanged();
    } else {
      store.signals().streamsMoved(publication.streams());
    }
  }

  static <T> T transaction(StoreParts store, Lease lease, StoreParts.Work<T> work) {
    return lease.use(
        sql -> sql.transaction("START TRANSACTION", same -> work.run(store.tables(sql))));
  }

  private static CaptureException replaced() {
    return new CaptureException(
        Reason.OWNED_ELSEWHERE,
        "Another reader has taken the capture over.",
        "Nothing is needed: this one stands by.");
  }
}
