package io.sharedcapture.store.internal.log;

import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.registry.CursorTable;
import io.sharedcapture.store.internal.registry.SubscriptionTable;

/** One capture's rows, seen through one connection. */
public record Tables(Sql sql, long capture) {
  public RootTable root() {
    return new RootTable(sql, capture);
  }

  public StreamTable streams() {
    return new StreamTable(sql, capture);
  }

  public FrameTable frames() {
    return new FrameTable(sql, capture);
  }

  public PieceTable pieces() {
    return new PieceTable(sql, capture);
  }

  public StagingTable staging() {
    return new StagingTable(sql, capture);
  }

  public SubscriptionTable subscriptions() {
    return new SubscriptionTable(sql, capture);
  }

  public CursorTable cursors() {
    return new CursorTable(sql, capture);
  }
}
