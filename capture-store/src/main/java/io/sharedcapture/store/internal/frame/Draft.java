package io.sharedcapture.store.internal.frame;

import io.sharedcapture.error.Problem;
import org.jspecify.annotations.Nullable;

/** A frame before the commit that gives it a number and a place in its chain. */
public record Draft(
    long stream, long firstPosition, long lastPosition, byte[] payload, Content content) {

  /** What the payload holds, as far as the commit needs to know. */
  public sealed interface Content {}

  /** Live changes, in the payload or in a piece that was staged before. */
  public record Groups(long changes, @Nullable PieceRef piece) implements Content {}

  /** A sealed schema. */
  public record Schema() implements Content {}

  /** One subscription's boundary. */
  public record Boundary(long subscription, Barrier barrier) implements Content {}

  /** A gap for all of the stream's subscriptions. */
  public record Gap(Problem problem) implements Content {}

  /** A chunk of one subscription's load, and where that load goes on. */
  public record Chunk(long subscription, Piece piece, int rows, byte[] resumeToken)
      implements Content {}

  public static Draft schema(long stream, long position, SchemaSeal seal) {
    return new Draft(stream, position, position, Payloads.pack(seal.write()), new Schema());
  }

  public static Draft boundary(long stream, long position, long subscription, Barrier barrier) {
    byte[] payload = Payloads.pack(barrier.write());
    return new Draft(stream, position, position, payload, new Boundary(subscription, barrier));
  }

  public static Draft gap(long stream, long position, Problem problem) {
    byte[] payload = Payloads.pack(Problems.write(problem));
    return new Draft(stream, position, position, payload, new Gap(problem));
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
    } else if (content instanceof Schema) {
      return FrameKind.SCHEMA;
    } else if (content instanceof Boundary) {
      return FrameKind.BARRIER;
    }
    return content instanceof Gap ? FrameKind.GAP : FrameKind.SNAPSHOT;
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
