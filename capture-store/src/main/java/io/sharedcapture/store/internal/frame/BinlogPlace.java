package io.sharedcapture.store.internal.frame;

/** A binlog file and an offset in it. The offset has 64 bits, although the protocol has 32. */
public record BinlogPlace(String file, long offset) {
  /** Returns whether this place is at or after another of the same server. */
  public boolean hasReached(BinlogPlace other) {
    return file.equals(other.file) ? offset >= other.offset : sequence() > other.sequence();
  }

  /** File names stop sorting as text after 999999. */
  private long sequence() {
    return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
  }

  @Override
  public String toString() {
    return file + ":" + offset;
  }
}
