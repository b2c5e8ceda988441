package io.sharedcapture.core.internal.load;

import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One try at a load's next chunk. Two are the same only if they are the same object. */
public final class Attempt {
  private final Load load;
  private volatile @Nullable Chunk chunk;
  private volatile Function<ResumePoint, Optional<Chunk>> again = point -> Optional.empty();

  Attempt(Load load) {
    this.load = load;
  }

  public Load load() {
    return load;
  }

  /** Returns the rows, once they have been read. */
  public @Nullable Chunk chunk() {
    return chunk;
  }

  /**
   * Reads the chunk's range of keys once more, on the caller's thread, when the source shows all up
   * to a point. It returns nothing if that fails.
   */
  public Optional<Chunk> readAgain(ResumePoint point) {
    return again.apply(point);
  }

  public void setRereading(Function<ResumePoint, Optional<Chunk>> reading) {
    again = reading;
  }

  public void setChunk(Chunk read) {
    chunk = read;
  }
}
