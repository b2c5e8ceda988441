package io.sharedcapture.source;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.internal.Ledger;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import java.sql.Connection;
import java.util.Optional;
import java.util.function.Function;
import javax.sql.DataSource;

/**
 * Takes changes exactly once, in one database. The consumer commits its cursor, in the table {@code
 * capture_ledger}, in the same transaction as the sink's work, and only at the end of a source
 * transaction. It always starts from that cursor.
 *
 * <p>The connection refuses to commit or roll back: throw to roll back. What the sink does outside
 * that connection can happen more than once.
 */
public interface JdbcSink {
  /** The work of a sink that needs nothing but changes. */
  @FunctionalInterface
  interface Writer {
    void write(Connection connection, Batch batch) throws Exception;
  }

  /**
   * Returns a sink for work that only appends, such as an audit trail. It is given no events, and
   * is not loaded again when old rows change.
   */
  static JdbcSink appending(DataSource target, Writer writer) {
    JdbcSink sink = of(target, writer);
    return new JdbcSink() {
      @Override
      public DataSource dataSource() {
        return target;
      }

      @Override
      public void write(Connection connection, Batch batch) throws Exception {
        sink.write(connection, batch);
      }

      @Override
      public void onEvent(Connection connection, TableEvent event) {}

      @Override
      public boolean keepsRows() {
        return false;
      }
    };
  }

  /** Returns a sink with the default {@link #onEvent} and {@link #schemaPolicy}. */
  static JdbcSink of(DataSource target, Writer writer) {
    required(target, "data source");
    required(writer, "writer");
    return new JdbcSink() {
      @Override
      public DataSource dataSource() {
        return target;
      }

      @Override
      public void write(Connection connection, Batch batch) throws Exception {
        writer.write(connection, batch);
      }
    };
  }

  /** Returns a reader of a target's cursors, for {@link CaptureStore#verify(Function)}. */
  static Function<String, Optional<Cursor>> cursorsIn(DataSource target, CaptureStore store) {
    return subscription -> new Ledger(store.captureName()).find(target, subscription);
  }

  /**
   * Returns the target. One connection is borrowed for each transaction, so it should pool them.
   */
  DataSource dataSource();

  /**
   * Writes a batch through the connection. A source transaction that exceeds the batch limit comes
   * in several calls, within one target transaction. After an exception that is rolled back, and
   * its changes come again.
   */
  void write(Connection connection, Batch batch) throws Exception;

  /**
   * Is told what {@link Sink#onEvent} is, each event in a transaction of its own. MySQL commits DDL
   * at once, so DDL here must be safe to repeat. By default a truncate or a reload stops the
   * subscription, since the target would keep rows that are gone.
   */
  default void onEvent(Connection connection, TableEvent event) throws Exception {
    StopSubscriptionException.ifRowsGo(event, "JdbcSink.appending");
  }

  /**
   * Is told what {@link Sink#onCascade} is, in the target transaction that has the changes around
   * the cascade. By default it stops the subscription, so a sink that wraps another must pass it
   * on.
   */
  default void onCascade(Connection connection, Cascades cascades) throws Exception {
    throw StopSubscriptionException.unhandled(cascades);
  }

  /** Says which schema changes the consumer passes. It must always give the same answer. */
  default SchemaPolicy schemaPolicy() {
    return SchemaPolicy.ADDITIVE;
  }

  /** Says what {@link Sink#keepsRows} does. */
  default boolean keepsRows() {
    return true;
  }
}
