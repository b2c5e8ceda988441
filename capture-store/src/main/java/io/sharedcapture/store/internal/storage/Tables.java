package io.sharedcapture.store.internal.storage;

import java.util.function.Function;

/** One capture's rows, for the length of one piece of work. */
public interface Tables {
  RootTable root();

  StreamTable streams();

  FrameTable frames();

  PieceTable pieces();

  StagingTable staging();

  SubscriptionTable subscriptions();

  CursorTable cursors();

  PatternTable patterns();

  HoldTable holds();

  ParkingTable parking();

  /** Runs work within the snapshot or transaction that these tables are seen in. */
  default <T> T within(Function<Tables, T> work) {
    return work.apply(this);
  }
}
