package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;
import org.jspecify.annotations.Nullable;

/**
 * All of a frame but its payload and digest. Frames are numbered in the order of their first
 * positions, across all streams.
 *
 * @param schemaFrame the SCHEMA frame in force before this frame
 * @param subscription whose BARRIER or SNAPSHOT this is, else 0
 * @param lastPosition rows past it were undone by ROLLBACK TO after they were staged
 * @param changes live changes in the stream so far, with this frame's; it only measures lag
 * @param storedAt milliseconds since 1970, by the store's clock
 */
public record FrameHeader(
    long number,
    long stream,
    FrameKind kind,
    FrameRef previous,
    long schemaFrame,
    long subscription,
    long firstPosition,
    long lastPosition,
    long changes,
    long storedAt,
    int payloadSize,
    @Nullable PieceRef piece) {

  /** What a frame's row and index entry cost beside its payload, roughly. */
  static final int OVERHEAD = 200;

  /** Returns the bytes that the frame counts against the budget. */
  public long size() {
    return OVERHEAD + (long) payloadSize + (piece == null ? 0 : piece.size());
  }

  /** Returns whether this is a gap that suspends its subscriptions. Any other has two positions. */
  public boolean isFinalGap() {
    return kind == FrameKind.GAP && firstPosition == lastPosition;
  }

  /** Returns the SCHEMA frame in force after this frame. */
  public long schemaAfter() {
    return kind == FrameKind.SCHEMA ? number : schemaFrame;
  }

  /** Computes the frame's digest, under the token of the capture that it belongs to. */
  public Digest digest(long captureToken, byte[] payload) {
    ByteWriter out = new ByteWriter(192);
    out.varint(captureToken).varint(number).varint(stream).text(kind.name());
    previous.write(out);
    out.varint(schemaFrame).varint(subscription).varint(firstPosition).varint(lastPosition);
    out.varint(changes).varint(storedAt).varint(payloadSize).bool(piece != null);
    if (piece != null) {
      piece.write(out);
    }
    return Digest.of(out.toByteArray(), payload);
  }
}
