package io.sharedcapture.source;

import io.sharedcapture.store.TablePattern;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link JdbcSink} can learn from its consumer. It comes with the connection, so it reaches
 * a sink through any other that wraps it. Only the library implements this interface.
 */
public interface SinkContext {
  /** Returns the context of a connection that a consumer has handed to its sink. */
  static SinkContext of(Connection connection) throws SQLException {
    return connection.unwrap(SinkContext.class);
  }

  /** Returns the name of the capture that the changes come from. */
  String captureName();

  /**
   * Returns whether the capture has a subscription to one of these tables, or to this very pattern.
   */
  boolean captures(TablePattern tables);

  /** Returns the source's {@code server_uuid}. */
  String sourceServer();

  /**
   * Keeps a value, in place of any of its class, until the subscription is next started, resumed,
   * retried or taken over: for as long as nothing but this sink's calls can have changed the
   * target.
   */
  void remember(String subscription, Object value);

  /** Returns the value of a type that is kept for a subscription, or null. */
  <T> @Nullable T recall(String subscription, Class<T> type);

  /**
   * Says that the target's rows of a subscription in this transaction are out of date. From the
   * next transaction on its changes are upserts, and a reload comes beside them once any present
   * load has ended. A subscription for changes only stops instead.
   */
  void refresh(String subscription);

  /** Drops the values that are kept for a subscription. */
  void forget(String subscription);
}
