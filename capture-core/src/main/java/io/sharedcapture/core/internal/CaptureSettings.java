package io.sharedcapture.core.internal;

import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import java.time.Duration;
import java.util.function.Consumer;

/** What a builder was told. {@link io.sharedcapture.core.CaptureBuilder} describes each value. */
public record CaptureSettings(
    JdbcUrl source,
    TableName controlTable,
    long serverId,
    Duration timeout,
    Duration lease,
    boolean standsBy,
    boolean hasDefaultStore,
    boolean allowsSameServer,
    boolean allowsBinlogFilter,
    long logBudget,
    boolean parks,
    long stagingLimit,
    Duration replayWindow,
    int commitChanges,
    Loads loads,
    Consumer<ReaderStatus> listener) {

  /** The limits on initial loads. */
  public record Loads(int concurrent, int chunkRows, long chunkBytes, long rowsPerSecond) {}
}
