package io.sharedcapture.source;

import static io.sharedcapture.values.internal.Arguments.required;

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
  /**
   * Returns a sink for work that only appends, such as sending messages or keeping an audit trail.
   * It is given no events, and is not loaded again when old rows change. The rows of a reload that
   * you ask for come as changes.
   */
  static Sink appending(Sink sink) {
    required(sink, "sink");
    return new Sink() {
      @Override
      public void write(Batch batch) throws Exception {
        sink.write(batch);
      }

      @Override
      public void onEvent(TableEvent event) {}

      @Override
      public boolean keepsRows() {
        return false;
      }

      @Override
      public void onCascade(Cascades cascades) throws Exception {
        sink.onCascade(cascades);
      }

      @Override
      public SchemaPolicy schemaPolicy() {
        return sink.schemaPolicy();
      }
    };
  }

  /** Writes a batch. When this returns, its changes must be durable: the cursor moves past them. */
  void write(Batch batch) throws Exception;

  /**
   * Is told when a changes-only subscription starts, when a load begins and ends, and of each
   * schema change that the consumer passes.
   *
   * <p>A truncate and a reload remove rows without a change for each. A sink that keeps rows must
   * handle both, so by default they stop the subscription. One that keeps none is {@link
   * #appending}.
   */
  default void onEvent(TableEvent event) throws Exception {
    StopSubscriptionException.ifRowsGo(event, "Sink.appending");
  }

  /**
   * Is told when a foreign key can have changed rows that the source does not log, as on MySQL 8.
   * The call comes between batches, at the cascade's place in its transaction. By default it stops
   * the subscription, so a sink that wraps another must pass it on.
   */
  default void onCascade(Cascades cascades) throws Exception {
    throw StopSubscriptionException.unhandled(cascades);
  }

  /** Says which schema changes the consumer passes. It must always give the same answer. */
  default SchemaPolicy schemaPolicy() {
    return SchemaPolicy.ADDITIVE;
  }

  /**
   * Says whether the sink holds rows that can go {@linkplain TableEvent.Stale stale}. One that does
   * not is never loaded again unasked, and by default goes on when old rows change. It must always
   * give the same answer.
   */
  default boolean keepsRows() {
    return true;
  }
}
