package io.sharedcapture.store.internal.writing;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Lease;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The owner's side of the log. Every commit locks the root row and checks the owner's epoch.
 *
 * <p>A commit that throws has an unknown outcome and ends the lease. It is not retried here: the
 * next owner, which gets the lease only once this session has ended, reads what the store holds.
 */
public final class LogWriter {
  private record Outcome(boolean stored, Optional<Publication> publication) {}

  private final Storage store;
  private final Lease lease;
  private final Root.Epoch epoch;
  private final long budgetBytes;
  private final KnownHead head;
  private volatile long logBytes;

  /** The problem that was last reported, if it is one that a commit does not end. */
  private volatile @Nullable Problem lasting;

  LogWriter(Storage store, Lease lease, Root claimed) {
    this.store = store;
    this.lease = lease;
    this.epoch = claimed.epoch();
    this.budgetBytes = claimed.budgetBytes();
    this.logBytes = claimed.logBytes();
    this.head = new KnownHead(store::nanoTime);
  }

  /** Commits durably and returns true, or writes nothing and returns false: the budget is spent. */
  public boolean commit(LogCommit commit) {
    return commit(commit, budgetBytes);
  }

  /** Commits as if the budget were another. */
  public boolean commit(LogCommit commit, long ceiling) {
    Optional<Publication> planned =
        Optional.ofNullable(commit.advance())
            .filter(any -> commit.staged().isEmpty() && logBytes < ceiling)
            .flatMap(head::plan);
    Outcome outcome =
        lease.transaction(
            tables -> {
              Outcome written =
                  planned.isPresent() && planned.get().writeIfCurrent(tables)
                      ? new Outcome(true, planned)
                      : readAndWrite(tables, commit, ceiling);
              if (written.stored() && lasting != null) {
                tables.root().report(epoch, lasting);
              }
              return written;
            });
    outcome.publication().ifPresent(this::announce);
    return outcome.stored();
  }

  /** Records or clears the owner's problem, unless another has taken over. */
  public void report(@Nullable Problem problem) {
    lasting = problem != null && problem.reason() == Reason.REPLICA_BEHIND ? problem : null;
    store.write(tables -> tables.root().report(epoch, problem));
  }

  /** Tells other processes how far the owner has come, and whether it is behind. */
  public void note(long completeTo, boolean behind) {
    store.write(
        tables -> tables.root().note(new Freshness.Note(completeTo, behind ? epoch.token() : 0)));
  }

  /** Leaves a last note by the lease's connection, which fails at once if the store has gone. */
  public void noteStop(long completeTo) {
    lease.write(tables -> tables.root().note(new Freshness.Note(completeTo, epoch.token())));
  }

  /** Returns the bytes that counted against the budget at the last commit. */
  public long logBytes() {
    return logBytes;
  }

  private Outcome readAndWrite(Tables tables, LogCommit commit, long ceiling) {
    Root root = tables.root().lock();
    if (!root.epoch().equals(epoch)) {
      throw replaced();
    }
    head.read(root);
    logBytes = root.logBytes();
    if (root.logBytes() >= ceiling && commit.needsRoom()) {
      return new Outcome(false, Optional.empty());
    }
    tables.staging().stage(commit.staged());
    return new Outcome(
        true,
        Optional.ofNullable(commit.advance()).map(step -> Publication.write(tables, root, step)));
  }

  private void announce(Publication publication) {
    head.committed(publication);
    logBytes = publication.next().logBytes();
    store.signals().committed(publication.stored());
    if (publication.changesRegistry()) {
      store.signals().registryChanged();
    }
  }

  static CaptureException replaced() {
    return new CaptureException(
        Reason.OWNED_ELSEWHERE,
        "Another reader has taken the capture over.",
        "Nothing is needed: this one stands by.");
  }
}
