package io.sharedcapture.examples.demo;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.testkit.internal.Await;
import java.sql.Connection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import javax.sql.DataSource;

/** A sink that counts what passes through it, and can be made to hang. */
final class WatchedSink implements JdbcSink {
  private final JdbcSink sink;
  private final AtomicLong loadedRows = new AtomicLong();
  private final AtomicLong changes = new AtomicLong();
  private final Map<String, Long> duringLoad = new ConcurrentHashMap<>();
  private volatile boolean stalls;
  private volatile boolean stalled;

  WatchedSink(JdbcSink sink) {
    this.sink = sink;
  }

  @Override
  public DataSource dataSource() {
    return sink.dataSource();
  }

  @Override
  public SchemaPolicy schemaPolicy() {
    return sink.schemaPolicy();
  }

  @Override
  public void write(Connection connection, Batch batch) throws Exception {
    stalled = stalls;
    if (stalled) {
      Await.until("the stall is over", () -> !stalls);
    }
    sink.write(connection, batch);
    for (Change change : batch.changes()) {
      boolean loaded = change.kind() == ChangeKind.LOAD;
      (loaded ? loadedRows : changes).incrementAndGet();
      if (!loaded && change.duringLoad()) {
        duringLoad.merge(change.subscription(), 1L, Long::sum);
      }
    }
  }

  @Override
  public void onEvent(Connection connection, TableEvent event) throws Exception {
    sink.onEvent(connection, event);
  }

  void stall() {
    stalls = true;
  }

  boolean isStalled() {
    return stalled;
  }

  void goOn() {
    stalls = false;
  }

  long loadedRows() {
    return loadedRows.get();
  }

  long changes() {
    return changes.get();
  }

  long changesDuringLoad(String subscription) {
    return duringLoad.getOrDefault(subscription, 0L);
  }
}
