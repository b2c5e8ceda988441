package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;

/** One stream's rows of an uncommitted transaction, staged as a piece. */
public record StagedPart(
    long stream, PieceRef piece, long firstOrdinal, long lastOrdinal, long changes) {

  /** Returns the frame that publishes these rows. */
  public Draft publish(Commit commit) {
    return new Draft(
        stream,
        commit.firstPosition() + firstOrdinal,
        commit.firstPosition() + lastOrdinal,
        Draft.transactionOnly(commit),
        new Draft.Groups(changes, piece, null));
  }

  /** Leaves out the rows from an ordinal on, which ROLLBACK TO has undone. */
  public StagedPart before(long ordinal) {
    return new StagedPart(stream, piece, firstOrdinal, Math.min(lastOrdinal, ordinal - 1), changes);
  }

  void write(ByteWriter out) {
    piece.write(out.varint(stream));
    out.varint(firstOrdinal).varint(lastOrdinal).varint(changes);
  }

  static StagedPart read(ByteReader in) {
    return new StagedPart(in.varint(), PieceRef.read(in), in.varint(), in.varint(), in.varint());
  }
}
