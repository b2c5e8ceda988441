package io.sharedcapture.benchmarks.migrations;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.sink.PostgresTableSink;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.TableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.store.CaptureStore;
import java.time.Duration;

/** A reader or a consumer, as a program that runs until it is killed. */
public final class Mirroring {
  static final String CAPTURE = "migrations";
  static final int BUDGET_BYTES = 1 << 20;

  private Mirroring() {}

  /** Takes the role, the store's URL, and that of the source or the target. */
  public static void main(String[] arguments) {
    CaptureStore store = CaptureStore.open(arguments[1], CAPTURE);
    if (arguments[0].equals("reader")) {
      SharedCapture.builder()
          .source(arguments[2])
          .store(store)
          .logBudget(BUDGET_BYTES)
          .replayWindow(Duration.ZERO)
          .loadChunk(7, 1 << 20)
          .start();
    } else {
      HikariDataSource target = new HikariDataSource();
      target.setJdbcUrl(arguments[2]);
      target.setMaximumPoolSize(2);
      TableSink<?> sink =
          arguments[2].startsWith("jdbc:postgresql:")
              ? PostgresTableSink.into(target)
                  .substituting(
                      Substitutes.NONE
                          .forInvalidDates(Substitutes.InvalidDates.MINUS_INFINITY)
                          .forBadCharacters(PostgresCopies.NUL))
              : MySqlTableSink.into(target);
      CapturedLogSource.of(store, store.subscriptions())
          .withBatchLimit(25, 1 << 20)
          .consume(sink.followingSchema());
    }
  }
}
