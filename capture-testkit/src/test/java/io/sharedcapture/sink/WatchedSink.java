package io.sharedcapture.sink;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.SchemaPolicy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** Runs a test's code after each call of a sink, before the cursor is committed. */
record WatchedSink(JdbcSink sink, Consumer<Object> after) implements JdbcSink {

  /** Loses the connection once after each event and after some batches, as a kill would. */
  static JdbcSink dying(JdbcSink sink) {
    Set<Long> seen = ConcurrentHashMap.newKeySet();
    return new JdbcSink() {
      @Override
      public DataSource dataSource() {
        return sink.dataSource();
      }

      @Override
      public void write(Connection connection, Batch batch) throws Exception {
        sink.write(connection, batch);
        dieOnce(connection, batch.changes().get(0).version());
      }

      @Override
      public void onEvent(Connection connection, TableEvent event) throws Exception {
        sink.onEvent(connection, event);
        dieOnce(connection, event.version());
      }

      @Override
      public void onCascade(Connection connection, Cascades cascades) throws Exception {
        sink.onCascade(connection, cascades);
        dieOnce(connection, cascades.events().get(0).version());
      }

      @Override
      public SchemaPolicy schemaPolicy() {
        return sink.schemaPolicy();
      }

      private void dieOnce(Connection connection, long version) throws SQLException {
        if (seen.add(version)) {
          connection.abort(Runnable::run);
        }
      }
    };
  }

  @Override
  public DataSource dataSource() {
    return sink.dataSource();
  }

  @Override
  public void write(Connection connection, Batch batch) throws Exception {
    sink.write(connection, batch);
    after.accept(batch);
  }

  @Override
  public void onEvent(Connection connection, TableEvent event) throws Exception {
    sink.onEvent(connection, event);
    after.accept(event);
  }

  @Override
  public void onCascade(Connection connection, Cascades cascades) throws Exception {
    sink.onCascade(connection, cascades);
    after.accept(cascades);
  }

  @Override
  public SchemaPolicy schemaPolicy() {
    return sink.schemaPolicy();
  }
}
