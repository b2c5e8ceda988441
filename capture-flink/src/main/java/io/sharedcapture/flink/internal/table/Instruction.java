package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Change;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a shard of a table's rows is to do. A table has a fixed number of shards, each a key in
 * Flink's state, so that an event can be sent to all of its rows, in order with their changes.
 */
sealed interface Instruction {
  /** Savepoints rely on this number and on {@link #shardOf}. */
  int SHARDS = 256;

  long shard();

  static long shardOf(long subscription, int number) {
    return subscription * SHARDS + number;
  }

  /**
   * Keeps a row, or forgets the one with this key.
   *
   * @param row the bytes of a {@link KeptRow}, or null
   * @param schema the row's, unless the shard has been sent that before
   */
  record Write(
      long shard, TableName table, String key, byte @Nullable [] row, @Nullable TableSchema schema)
      implements Instruction {}

  /** An event that concerns all rows. */
  record Sweep(long shard, Kind kind, TableName table, long version) implements Instruction {
    enum Kind {
      LOAD_BEGAN,
      LOAD_ENDED,
      EMPTIED
    }
  }

  /** Does to the rows what foreign keys did. */
  record Cascade(long shard, TableName table, Instant commitTime, long version, List<Step> steps)
      implements Instruction {
    /**
     * What one key did to the rows that have one value in its columns.
     *
     * @param set a change whose row has the new values, or null if the rows were deleted
     */
    record Step(List<String> columns, String value, @Nullable Change set) {}
  }
}
