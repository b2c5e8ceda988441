package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Retries;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A JDBC sink's ledger on a server whose defaults or address are not what one expects. */
@ExtendWith(TestServers.class)
class TargetServerIT {
  private final Recorder recorder = new Recorder();
  private final HikariDataSource pool = new HikariDataSource();
  private final JdbcSink sink = JdbcSink.of(pool, (connection, batch) -> recorder.write(batch));
  private Rig rig;
  private String target;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a").start();
    target = rig.state.createDatabase("target");
    pool.setJdbcUrl(rig.state.url(target));
  }

  @AfterEach
  void close() {
    rig.close();
    pool.close();
  }

  @Test
  void theLedgerIsTransactionalWhateverTheDefaultEngineIsOrWas() {
    pool.setConnectionInitSql("SET default_storage_engine = MyISAM");
    CapturedLogSource source = CapturedLogSource.of(rig.store, rig.changesOf("a"));
    for (int id = 1; id <= 2; id++) {
      rig.fill("a", id, 1);
      try (LogConsumer consumer = source.consume(sink)) {
        rig.settle(consumer);
      }
      assertThat(
              rig.state.value(
                  "SELECT engine FROM information_schema.tables WHERE table_schema = '%s'"
                      .formatted(target)))
          .isEqualTo("InnoDB");
      rig.state.execute("ALTER TABLE " + target + ".capture_ledger ENGINE = MyISAM");
    }
    assertThat(recorder.lines()).containsExactly("INSERT a 1", "INSERT a 2");
  }

  @Test
  void theLedgerIsReadWholeUnderALimitOnEveryQuery() {
    pool.setConnectionInitSql("SET sql_select_limit = 2");
    CapturedLogSource source =
        CapturedLogSource.of(
                rig.store,
                rig.capture.subscribe(
                    IntStream.range(0, 3)
                        .mapToObj(n -> SubscriptionRequest.of("s" + n, rig.db + ".a").changesOnly())
                        .toList()))
            .withRetries(Retries.atMost(0));
    for (int id = 1; id <= 2; id++) {
      rig.fill("a", id, 1);
      try (LogConsumer consumer = source.consume(sink)) {
        rig.settle(consumer);
      }
    }
    assertThat(recorder.lines()).hasSize(6);
  }

  @Test
  void pooledConnectionsThatHaveTurnedReadOnlyAreReplaced() throws SQLException {
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, rig.changesOf("a"))
                .withRetries(Retries.atMost(2))
                .consume(sink));
    rig.settle(consumer);
    List<Connection> all = new ArrayList<>();
    while (all.size() < pool.getMaximumPoolSize()) {
      all.add(pool.getConnection());
    }
    for (Connection each : all) {
      try (each;
          Statement statement = each.createStatement()) {
        statement.execute("SET SESSION transaction_read_only = ON");
      }
    }
    rig.fill("a", 1, 1);
    rig.settle(consumer);
    assertThat(recorder.lines()).containsExactly("INSERT a 1");
    await("it has no problem", () -> rig.status("a").consumerProblem().isEmpty());
  }
}
