package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.GroupWriter;
import io.sharedcapture.store.internal.frame.Packer;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The transactions that will go into one store commit, with each stream's rows in one frame. */
final class OpenBatch {
  private static final int MOST_EXPECTED = 1 << 20;

  /** A GROUP frame that is still taking rows. */
  private static final class OpenFrame {
    final GroupWriter writer;
    final long stream;
    final long firstPosition;
    long lastPosition;
    long changes;

    OpenFrame(long stream, long firstPosition, int expectedBytes) {
      this.writer = new GroupWriter(expectedBytes);
      this.stream = stream;
      this.firstPosition = firstPosition;
    }

    Draft toDraft(Packer packer) {
      ByteWriter content = writer.content();
      return new Draft(
          stream,
          firstPosition,
          lastPosition,
          packer.pack(content),
          new Draft.Groups(changes, null, content.size() <= Heap.roomFor(64) ? content : null));
    }
  }

  private final Map<Long, OpenFrame> open = new HashMap<>();

  /** By stream, the bytes that the batch before had. */
  private final Map<Long, Integer> expectedBytes = new HashMap<>();

  private final List<OpenFrame> frames = new ArrayList<>();
  private final List<Draft> drafts = new ArrayList<>();
  private final List<KeptRows> chunks = new ArrayList<>();
  private final List<Piece> staged = new ArrayList<>();
  private final List<Long> discarded = new ArrayList<>();
  private final List<String> decided = new ArrayList<>();
  private final Map<String, Prepared> prepared = new LinkedHashMap<>();
  private final Map<Set<Long>, ParkedPlace> parked = new LinkedHashMap<>();
  private @Nullable ResumePoint resumePoint;
  private boolean hasTransactions;
  private boolean urgent;
  private boolean askedFor;
  private boolean worthStoring;
  private long headPosition;
  private long preparedCount;
  private long sourceMicros;
  private long changes;
  private long bytes;

  /** Returns an empty batch that expects as much of each stream as this one has. */
  OpenBatch next() {
    OpenBatch next = new OpenBatch();
    open.forEach(
        (stream, frame) ->
            next.expectedBytes.put(stream, Math.min(frame.writer.content().size(), MOST_EXPECTED)));
    return next;
  }

  long changes() {
    return changes;
  }

  long bytes() {
    return bytes;
  }

  /** Returns the streams that it has rows for. */
  Set<Long> streams() {
    return open.keySet();
  }

  /** Returns the commit time of its last transaction, or 0. */
  long sourceMicros() {
    return sourceMicros;
  }

  boolean hasTransactions() {
    return hasTransactions;
  }

  /** Returns whether someone is waiting for what it holds. */
  boolean isUrgent() {
    return urgent;
  }

  /** Returns whether it holds more than changes, such as a boundary or a load's chunk. */
  boolean isAskedFor() {
    return askedFor;
  }

  /** Returns a count that grows with whatever can make it due sooner. */
  int reasonsToStore() {
    return (urgent ? 1 : 0) + (askedFor ? 1 : 0) + parked.size() + frames.size();
  }

  boolean movesParked() {
    return !parked.isEmpty();
  }

  /** Returns whether its resume point has passed anything but a store's own writes. */
  boolean isWorthStoring() {
    return worthStoring;
  }

  void stage(List<Piece> pieces) {
    staged.addAll(pieces);
    pieces.forEach(piece -> bytes += piece.ref().size());
  }

  /** Has it stored now, even with nothing to publish. */
  void hurry() {
    urgent = true;
    askedFor = true;
  }

  void add(Outcome outcome, long preparedNow) {
    for (Run run : outcome.runs) {
      append(Objects.requireNonNull(outcome.commit), run);
    }
    outcome.drafts.forEach(this::add);
    outcome.chunks.forEach(this::add);
    if (!outcome.discarded.isEmpty()) {
      discarded.addAll(outcome.discarded);
    }
    if (outcome.decided != null) {
      prepared.remove(outcome.decided);
      decided.add(outcome.decided);
      bytes += outcome.decided.length();
    }
    for (Prepared amended : outcome.amended) {
      decided.add(amended.xid());
      prepared.put(amended.xid(), amended);
    }
    if (outcome.prepared != null) {
      prepared.put(outcome.prepared.xid(), outcome.prepared);
    }
    askedFor |= outcome.urgent || !outcome.drafts.isEmpty() || !outcome.chunks.isEmpty();
    urgent |= askedFor || !outcome.runs.isEmpty();
    worthStoring |= !outcome.quiet;
    hasTransactions = true;
    headPosition = outcome.headPosition();
    preparedCount = preparedNow;
    sourceMicros = outcome.micros == 0 ? sourceMicros : outcome.micros;
  }

  /** Notes how far parked streams have come with the outcomes that were added. */
  void move(Set<Long> streams, ParkedPlace place) {
    parked.remove(streams);
    parked.put(streams, place);
    sourceMicros = System.currentTimeMillis() * 1000; // They come in batches, and need not linger.
    urgent = true;
  }

  /** Ends it at the place after its last transaction. */
  void close(ResumePoint at) {
    resumePoint = at;
  }

  /** Compresses it. This takes time, so it is done outside any lock. */
  SealedBatch seal() {
    LogCommit.Advance advance = null;
    if (resumePoint != null) {
      try (Packer packer = new Packer()) {
        frames.forEach(frame -> drafts.add(frame.toDraft(packer)));
      }
      chunks.forEach(chunk -> drafts.add(chunk.toDraft()));
      drafts.sort(Comparator.comparingLong(Draft::firstPosition));
      advance =
          new LogCommit.Advance(
              resumePoint,
              headPosition,
              drafts,
              discarded,
              decided,
              List.copyOf(prepared.values()),
              preparedCount,
              parked);
    }
    return new SealedBatch(new LogCommit(staged, advance), changes, bytes);
  }

  private void append(Commit commit, Run run) {
    OpenFrame frame = open.get(run.stream().id);
    if (frame == null) {
      int expected = Objects.requireNonNullElse(expectedBytes.remove(run.stream().id), 0);
      frame = new OpenFrame(run.stream().id, commit.firstPosition() + run.ordinal(), expected);
      open.put(frame.stream, frame);
      frames.add(frame);
    }
    frame.writer.transaction(commit);
    run.writeTo(frame.writer);
    frame.lastPosition = commit.firstPosition() + run.lastOrdinal();
    frame.changes += run.count();
    changes += run.count();
    bytes += run.size();
  }

  /** Any other frame of a stream closes its GROUP frame. */
  private void add(Draft draft) {
    open.remove(draft.stream());
    drafts.add(draft);
    bytes += draft.payload().length;
    if (draft.content() instanceof Draft.Groups groups) {
      changes += groups.changes();
    }
  }

  private void add(KeptRows chunk) {
    open.remove(chunk.stream());
    chunks.add(chunk);
    changes += chunk.rows();
    bytes += chunk.content().size();
  }
}
