package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.frame.Ack;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.GroupReader;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Snapshots;
import io.sharedcapture.store.internal.threads.Signals;
import io.sharedcapture.store.internal.writing.LogWriter;
import io.sharedcapture.store.internal.writing.Ownership;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.row.RowLayout;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** The store in memory, under the real commit, start-up check and pruning. */
final class MemoryStore {
  static final long TOKEN = 42;

  final MemoryRows rows = new MemoryRows();

  /** Every subscription that there has been. */
  final Map<Long, Registration> registry = Collections.unmodifiableMap(rows.registry);

  final MemoryStorage storage;

  /** The log as if nothing were pruned. */
  final Snapshots wholeLog;

  private final Random pages;
  private final Branch.Counts reached;
  final WriteAccess access;
  final Ownership ownership;
  long budget = Long.MAX_VALUE;
  private final ResumePoint first;
  private final Set<List<Long>> publishedFromStaging = new HashSet<>();
  private LogWriter log;

  MemoryStore(ResumePoint first, Random pages, Branch.Counts reached) {
    this.first = first;
    this.pages = pages;
    this.reached = reached;
    this.storage = connect(new Signals(), () -> {});
    this.wholeLog = new MemoryTables(rows, true, pages, reached)::within;
    this.access = new WriteAccess(storage);
    this.ownership = access.own(Duration.ZERO, Duration.ZERO).orElseThrow();
    load();
  }

  /** Returns a way to the store for the process that has these signals. */
  MemoryStorage connect(Signals process, Runnable network) {
    return new MemoryStorage(rows, new MemoryTables(rows, false, pages, reached), process, network);
  }

  ResumePoint resumePoint() {
    return lastAck().resumePoint();
  }

  void save(Registration row) {
    storage.write(
        tables ->
            tables
                .subscriptions()
                .save(List.of(row), tables.root().nextRegistryVersion(tables.root().lock())));
  }

  /** Returns whether staged rows of a transaction went into a stream. */
  boolean hasPublished(long stream, long gtid) {
    return publishedFromStaging.contains(List.of(stream, gtid));
  }

  /**
   * Returns whether a frame is for a subscription or a stream that was dropped and has been
   * removed.
   */
  boolean hasSweptRowOf(Draft draft) {
    return rows.deletedSubscriptions.contains(draft.subscription())
        || rows.deletedStreams.contains(draft.stream());
  }

  /** Returns the staged pieces that belong to no prepared transaction. */
  Set<Long> looseStaging() {
    Set<Long> loose = new HashSet<>(rows.staged);
    for (Prepared xa : storage.use(tables -> tables.staging().prepared())) {
      xa.parts()
          .forEach(
              part ->
                  assertThat(loose.remove(part.piece().id()))
                      .as("a prepared piece is staged")
                      .isTrue());
    }
    return loose;
  }

  /** Writes all of a commit, or throws and writes nothing. */
  void commit(LogCommit commit) {
    long before = rows.root.headFrame;
    rows.now++;
    assertThat(log.commit(commit)).as("there is room").isTrue();
    for (Frame frame : rows.frames.tailMap(before, false).values()) {
      if (frame.header().kind() == FrameKind.GROUP && frame.header().piece() != null) {
        notePublished(frame);
      }
    }
    reached.addIf(
        commit.advance() != null && !commit.advance().discarded().isEmpty(),
        Branch.STAGED_PIECE_DISCARDED);
    assertThat(lastAck().prepared())
        .as("prepared transactions that the ACK counts")
        .isEqualTo(rows.prepared.size());
  }

  /** Begins a new owner's epoch, and returns what it resumes from. */
  LogState claim() {
    LogState state = load();
    reached.addIf(!looseStaging().isEmpty(), Branch.STAGING_DISCARDED_BY_A_NEW_OWNER);
    log = ownership.claim(state, budget, null);
    reached.addIf(!rows.staged.isEmpty(), Branch.XA_KEPT_ACROSS_A_RESTART);
    for (LogState.Stream stream : state.streams()) {
      reached.addIf(stream.subscriptions().size() > 1, Branch.STREAM_SHARED);
      stream
          .subscriptions()
          .forEach(
              row ->
                  reached.addIf(
                      row.phase() == Registration.Phase.LOADING && row.load().token().length > 0,
                      Branch.LOAD_RESUMED_AFTER_A_RESTART));
    }
    return state;
  }

  /**
   * Makes a pass of pruning, which keeps what the last few commits stored, and checks the accounts.
   */
  void prune(int commitsKept, long seenVersion) {
    int frames = rows.deletedFrames.size();
    access.prune(Duration.ofMillis(commitsKept), () -> false);
    reached.addIf(rows.deletedFrames.size() > frames, Branch.FRAMES_PRUNED);
    reached.addIf(access.sweep(seenVersion), Branch.ROWS_SWEPT);
    assertThat(rows.chains.values().stream().mapToLong(Chain::bytes).sum())
        .as("the streams' bytes")
        .isEqualTo(rows.root.logBytes);
  }

  Bookmark start(Registration row) {
    return Bookmark.before(rows.frames.get(row.range().startFrame()).header(), row.generation());
  }

  private LogState load() {
    return ownership.load(new ChainCheck(), () -> first);
  }

  private void notePublished(Frame frame) {
    FrameHeader header = frame.header();
    RowLayout layout =
        RowLayout.of(SchemaSeal.read(rows.frames.get(header.schemaFrame()).content()).selected());
    GroupReader changes =
        new GroupReader(frame, rows.pieces.get(header.piece().id()).piece().payload(), layout);
    while (changes.next()) {
      publishedFromStaging.add(List.of(header.stream(), changes.commit().number()));
    }
    reached.add(Branch.STAGED_PIECE_PUBLISHED);
    reached.addIf(changes.position() > header.lastPosition(), Branch.ROLLBACK_INTO_A_STAGED_PIECE);
  }

  private Ack lastAck() {
    return Ack.read(rows.frames.lastEntry().getValue().content());
  }
}
