package io.sharedcapture.values.internal;

import java.util.UUID;

/** Random identities. A restored store would hand a counter's numbers out a second time. */
public final class RandomIds {
  private RandomIds() {}

  /** Returns a positive number with over 60 random bits. */
  public static long next() {
    UUID random = UUID.randomUUID();
    return (random.getMostSignificantBits() ^ random.getLeastSignificantBits()) >>> 1 | 1;
  }
}
