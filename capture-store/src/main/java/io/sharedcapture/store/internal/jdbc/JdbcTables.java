package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.store.internal.storage.CursorTable;
import io.sharedcapture.store.internal.storage.FrameTable;
import io.sharedcapture.store.internal.storage.HoldTable;
import io.sharedcapture.store.internal.storage.ParkingTable;
import io.sharedcapture.store.internal.storage.PatternTable;
import io.sharedcapture.store.internal.storage.PieceTable;
import io.sharedcapture.store.internal.storage.RootTable;
import io.sharedcapture.store.internal.storage.StagingTable;
import io.sharedcapture.store.internal.storage.StreamTable;
import io.sharedcapture.store.internal.storage.SubscriptionTable;
import io.sharedcapture.store.internal.storage.Tables;
import java.sql.SQLException;
import java.util.function.Function;

/** One capture's rows, seen through one connection. */
record JdbcTables(Statements sql, long capture, String ownerLock) implements Tables {
  <T> T run(Function<Tables, T> work) throws SQLException {
    try {
      return work.apply(this);
    } catch (Statements.FailedException e) {
      throw e.failure;
    }
  }

  @Override
  public RootTable root() {
    return new JdbcRootTable(sql, capture, ownerLock);
  }

  @Override
  public StreamTable streams() {
    return new JdbcStreamTable(sql, capture);
  }

  @Override
  public FrameTable frames() {
    return new JdbcFrameTable(sql, capture);
  }

  @Override
  public PieceTable pieces() {
    return new JdbcPieceTable(sql, capture);
  }

  @Override
  public StagingTable staging() {
    return new JdbcStagingTable(sql, capture);
  }

  @Override
  public SubscriptionTable subscriptions() {
    return new JdbcSubscriptionTable(sql, capture);
  }

  @Override
  public ParkingTable parking() {
    return new JdbcParkingTable(sql, capture);
  }

  @Override
  public CursorTable cursors() {
    return new JdbcCursorTable(sql, capture);
  }

  @Override
  public PatternTable patterns() {
    return new JdbcPatternTable(sql, capture);
  }

  @Override
  public HoldTable holds() {
    return new JdbcHoldTable(sql, capture);
  }
}
