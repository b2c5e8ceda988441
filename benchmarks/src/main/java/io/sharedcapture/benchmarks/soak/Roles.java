package io.sharedcapture.benchmarks.soak;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;

/** What each process of the soak test runs. As a program, it plays one role until it is killed. */
public final class Roles {
  static final List<String> TABLES = List.of("t0", "t1", "t2", "t3");

  private Roles() {}

  public static void main(String[] arguments) {
    CaptureStore store = CaptureStore.open(arguments[1], "soak");
    if (arguments[0].equals("reader")) {
      reader(store, arguments[2]);
    } else {
      consumer(store, pool(arguments[2]));
    }
    System.out.println("running");
  }

  static SharedCapture reader(CaptureStore store, String sourceUrl) {
    return SharedCapture.builder()
        .source(sourceUrl)
        .store(store)
        .replayWindow(Duration.ofSeconds(5))
        .commitLimit(500)
        .loadChunk(300, 1 << 20)
        .start();
  }

  static LogConsumer consumer(CaptureStore store, DataSource target) {
    return CapturedLogSource.named(store, TABLES.toArray(String[]::new))
        .withBatchLimit(400, 1 << 20)
        .consume(MySqlTableSink.into(target));
  }

  static HikariDataSource pool(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(2);
    pool.setConnectionTimeout(Duration.ofSeconds(3).toMillis());
    return pool;
  }
}
