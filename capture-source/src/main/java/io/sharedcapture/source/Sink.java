package io.sharedcapture.source;

import io.sharedcapture.change.TableEvent;

/**
 * Takes changes at least once. After a failure it is given that batch again, and after a crash the
 * last few, so it should be idempotent: each change has a stable id, and a version that grows for
 * its key.
 *
 * <p>One thread makes all calls. A slow call keeps no store connection in use.
 */
@FunctionalInterface
public interface Sink {
  /** Writes a batch. When this returns, its changes must be durable: the cursor moves past them. */
  void write(Batch batch) throws Exception;

  /**
   * Is told when a changes-only subscription starts, when a load begins and ends, and of each
   * schema change that the consumer passes.
   */
  default void onEvent(TableEvent event) throws Exception {}

  /** Says which schema changes the consumer passes. It must always give the same answer. */
  default SchemaPolicy schemaPolicy() {
    return SchemaPolicy.ADDITIVE;
  }
}
