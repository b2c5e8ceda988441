package io.sharedcapture.flink.internal.table;

import io.sharedcapture.schema.TableSchema;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Which shards a subtask has sent their table's present schema to, so that rows travel without it.
 * Forgetting that only has it sent again.
 */
final class Introductions {
  private static final int MOST_TABLES = 1 << 16;

  private record Sent(TableSchema schema, BitSet shards) {}

  final Layouts layouts = new Layouts();
  private final Map<Long, Sent> bySubscription = new HashMap<>();

  /** Returns whether a shard has yet to be sent a schema, which the caller then sends. */
  @SuppressWarnings(
      "ReferenceEquality") // Comparing them for each row would cost more than it saves.
  boolean isFirst(long subscription, int shard, TableSchema schema) {
    Sent sent = bySubscription.get(subscription);
    if (sent == null || sent.schema() != schema) {
      if (bySubscription.size() >= MOST_TABLES) {
        bySubscription.clear();
      }
      sent = new Sent(schema, new BitSet(Instruction.SHARDS));
      bySubscription.put(subscription, sent);
    }
    boolean first = !sent.shards().get(shard);
    sent.shards().set(shard);
    return first;
  }
}
