package io.sharedcapture.store.internal.frame;

import io.sharedcapture.error.Problem;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/** A frame before the commit that gives it a number and a place in its chain. */
public record Draft(
    long stream, long firstPosition, long lastPosition, byte[] payload, Content content) {

  /** What the payload holds, as far as the commit needs to know. */
  public sealed interface Content {}

  /**
   * Live changes, in the payload or in a piece that was staged before.
   *
   * @param unpacked what the payload was made of, for this process's consumers
   */
  public record Groups(long changes, @Nullable PieceRef piece, @Nullable ByteWriter unpacked)
      implements Content {}

  /** A sealed schema. */
  public record Schema() implements Content {}

  /** One subscription's boundary. */
  public record Boundary(long subscription, Barrier barrier) implements Content {}

  /** A schema at which the table's rows pause, with the cause, or go on again. */
  public record Pause(@Nullable Problem cause) implements Content {}

  /** A gap that suspends all of the stream's subscriptions. */
  public record Suspension(Problem problem) implements Content {}

  /** A gap after which the stream goes on. */
  public record Interruption() implements Content {}

  /** A chunk of one subscription's load, and where that load goes on. */
  public record Chunk(long subscription, Piece piece, int rows, byte[] resumeToken)
      implements Content {}

  public static Draft schema(long stream, long position, SchemaSeal seal) {
    return new Draft(stream, position, position, Payloads.pack(seal.write()), new Schema());
  }

  /** Returns a SCHEMA frame that also shows, on the stream's subscriptions, whether rows pause. */
  public static Draft pause(long stream, long position, SchemaSeal seal, @Nullable Problem cause) {
    return new Draft(stream, position, position, Payloads.pack(seal.write()), new Pause(cause));
  }

  public static Draft boundary(long stream, long position, long subscription, Barrier barrier) {
    byte[] payload = Payloads.pack(barrier.write());
    return new Draft(stream, position, position, payload, new Boundary(subscription, barrier));
  }

  public static Draft gap(long stream, long position, Problem problem) {
    byte[] payload = Payloads.pack(Problems.write(problem));
    return new Draft(stream, position, position, payload, new Suspension(problem));
  }

  /** Returns a GAP frame after which the stream goes on. It has two positions, for two events. */
  public static Draft interruption(long stream, long first, long second, Gap gap) {
    return new Draft(stream, first, second, Payloads.pack(gap.write()), new Interruption());
  }

  /** Returns the payload of a frame whose rows are in a piece. */
  public static byte[] transactionOnly(Commit commit) {
    GroupWriter writer = new GroupWriter();
    writer.transaction(commit);
    return Payloads.pack(writer.content());
  }

  public FrameKind kind() {
    if (content instanceof Groups) {
      return FrameKind.GROUP;
    } else if (content instanceof Schema || content instanceof Pause) {
      return FrameKind.SCHEMA;
    } else if (content instanceof Boundary) {
      return FrameKind.BARRIER;
    }
    return content instanceof Chunk ? FrameKind.SNAPSHOT : FrameKind.GAP;
  }

  /** Returns the bytes that its frame will count against the budget. */
  public long size() {
    PieceRef piece = piece();
    return FrameHeader.OVERHEAD + (long) payload.length + (piece == null ? 0 : piece.size());
  }

  public long subscription() {
    if (content instanceof Boundary boundary) {
      return boundary.subscription();
    }
    return content instanceof Chunk chunk ? chunk.subscription() : 0;
  }

  public @Nullable PieceRef piece() {
    if (content instanceof Groups groups) {
      return groups.piece();
    }
    return content instanceof Chunk chunk ? chunk.piece().ref() : null;
  }
}
