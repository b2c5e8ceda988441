package io.sharedcapture.core.internal.load;

import io.sharedcapture.values.internal.RandomIds;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One try at a load's next chunk, under an id that its LOW and HIGH markers carry. */
public final class Attempt {
  private final long id = RandomIds.next();
  private final Load load;
  private final CountDownLatch finished = new CountDownLatch(1);
  private volatile @Nullable Chunk chunk;

  Attempt(Load load) {
    this.load = load;
  }

  public long id() {
    return id;
  }

  public Load load() {
    return load;
  }

  /** Returns the rows, which are set before HIGH is written; null if they could not be read. */
  public @Nullable Chunk chunk() {
    return chunk;
  }

  public void setChunk(Chunk read) {
    chunk = read;
  }

  /** Says that the reader has passed HIGH, whether or not it took the chunk. */
  public void finish() {
    finished.countDown();
  }

  boolean awaitFinish(Duration limit) throws InterruptedException {
    return finished.await(limit.toNanos(), TimeUnit.NANOSECONDS);
  }
}
