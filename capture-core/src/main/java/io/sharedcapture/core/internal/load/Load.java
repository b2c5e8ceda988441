package io.sharedcapture.core.internal.load;

import io.sharedcapture.schema.TableSchema;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Where a subscription's load stands. A chunk that is taken makes a new one of these, and so does a
 * schema change or a reload. Two are the same only if they are the same object.
 */
public final class Load {
  private final long subscription;
  private final TableSchema schema;
  private final byte[] resumeToken;
  private final AtomicInteger failures = new AtomicInteger();
  private final AtomicInteger voidChunks = new AtomicInteger();
  private final AtomicInteger turnsWithoutRoom = new AtomicInteger();

  Load(long subscription, TableSchema schema, byte[] resumeToken) {
    this.subscription = subscription;
    this.schema = schema;
    this.resumeToken = resumeToken;
  }

  public long subscription() {
    return subscription;
  }

  public TableSchema schema() {
    return schema;
  }

  int failures() {
    return failures.get();
  }

  /** Counts a failure to read the next chunk, and returns how many there have been. */
  int countFailure() {
    return failures.incrementAndGet();
  }

  /** Counts a chunk that was read and not taken, and returns how many there have been. */
  int countVoidChunk() {
    return voidChunks.incrementAndGet();
  }

  /** Counts a turn at which the log was too full, and returns how many there have been. */
  int countTurnWithoutRoom() {
    return turnsWithoutRoom.incrementAndGet();
  }

  public byte[] resumeToken() {
    return resumeToken;
  }
}
