package io.sharedcapture.source.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.store.internal.state.Bookmark;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The way to one sink. Cursors are in their text form, and the empty text stands for none. */
public interface Delivery {
  /** One subscription's step from the cursor that is committed to a new one. */
  record Move(String subscription, String from, String to) {}

  SchemaPolicy schemaPolicy();

  boolean keepsRows();

  /**
   * Returns the subscriptions whose last durable cursor is {@link Bookmark#refreshing}, at the
   * sink's wish.
   */
  default Set<String> refreshed() {
    return Set.of();
  }

  /**
   * Returns the cursors to start from, or none if the store's are the only ones.
   *
   * @param sourceServer the source's {@code server_uuid}
   */
  Map<String, String> cursors(Collection<String> subscriptions, String sourceServer)
      throws Exception;

  /**
   * Delivers a batch, which may be empty.
   *
   * @param moves every move since the last call that returned true
   * @return whether all that was delivered is now durable
   */
  boolean deliver(Batch batch, List<Move> moves) throws Exception;

  /** Delivers a cascade, as a batch is delivered. */
  boolean deliver(Cascades cascades, List<Move> moves) throws Exception;

  /** Has the sink write a batch as {@link #deliver(Batch, List)} does, and never commits. */
  void write(Batch batch, List<Move> moves) throws Exception;

  /** Returns whether {@link #abandon} takes back what was written. */
  boolean undoes();

  default boolean takesOneAtATime() {
    return false;
  }

  /** Delivers an event durably. */
  void deliver(TableEvent event, Move move) throws Exception;

  /** Undoes what was delivered and is not yet durable. */
  void abandon();
}
