package io.sharedcapture.core.internal.load;

import org.jspecify.annotations.Nullable;

/** One try at a load's next chunk. Two are the same only if they are the same object. */
public final class Attempt {
  private final Load load;
  private volatile @Nullable Chunk chunk;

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

  public void setChunk(Chunk read) {
    chunk = read;
  }
}
