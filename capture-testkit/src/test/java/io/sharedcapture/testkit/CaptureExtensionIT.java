package io.sharedcapture.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.Change;
import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.LogConsumer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(CaptureExtension.class)
class CaptureExtensionIT {
  private static final List<TestCapture> GIVEN = new ArrayList<>();

  CaptureExtensionIT(TestCapture test) {
    GIVEN.add(test);
  }

  @BeforeEach
  void createOrders(TestCapture test) {
    test.execute(
        "CREATE TABLE orders (id INT PRIMARY KEY, item VARCHAR(9))",
        "INSERT INTO orders VALUES (1, 'tea')");
  }

  @AfterAll
  static void eachTestHadACaptureOfItsOwnWhichIsGone() {
    assertThat(GIVEN).doesNotHaveDuplicates();
    for (TestCapture test : GIVEN) {
      assertThat(test.capture().readerStatus().health()).isEqualTo(ReaderStatus.Health.CLOSED);
      assertThat(test.servers().source().query("SHOW DATABASES"))
          .doesNotContain(List.of(test.database()));
    }
  }

  @Test
  void aSinkGetsTheSameRowsAsTheBuilderMakes(TestCapture test) {
    List<Change> seen = new CopyOnWriteArrayList<>();
    try (LogConsumer consumer =
        test.subscribe("orders").consume(batch -> seen.addAll(batch.changes()))) {
      test.awaitDelivered(consumer);
      test.execute("UPDATE orders SET id = 2");
      test.awaitDelivered(consumer);
    }

    var orders =
        TestChanges.table(
            test.database() + ".orders",
            Column.builder("id", ColumnType.INT).build(),
            Column.builder("item", ColumnType.VARCHAR).length(9).build());
    Map<String, ?> tea = Map.of("id", 1, "item", "tea");
    List<Change> built =
        new TestChanges().load(orders, tea).update(orders, tea, Map.of("id", 2)).batch().changes();
    assertThat(seen.stream().map(CaptureExtensionIT::content))
        .isEqualTo(built.stream().map(CaptureExtensionIT::content).toList());
  }

  @Test
  void theWaitCoversAReloadThatTheConsumerAsksForItself(TestCapture test) throws SQLException {
    try (LogConsumer consumer =
        test.subscribe("orders").consume(MySqlTableSink.into(test.target()).followingSchema())) {
      test.awaitDelivered(consumer);
      test.execute("SET binlog_row_image = MINIMAL", "UPDATE orders SET item = 'mug'");
      test.awaitDelivered(consumer);
    }

    try (Connection target = test.target().getConnection();
        ResultSet row = target.createStatement().executeQuery("SELECT item FROM orders")) {
      assertThat(row.next()).isTrue();
      assertThat(row.getString(1)).isEqualTo("mug");
    }
  }

  @Test
  void waitingForAConsumerThatHasStoppedFailsWithItsReason(TestCapture test) {
    try (LogConsumer consumer =
        test.subscribe("orders").consume(MySqlTableSink.into(test.target()))) {
      test.awaitDelivered(consumer);
      test.execute("TRUNCATE orders");

      assertThatThrownBy(() -> test.awaitDelivered(consumer))
          .hasMessageContaining("SCHEMA_CHANGED");
    }
  }

  private static List<Object> content(Change change) {
    return List.of(
        change.subscription(),
        change.kind(),
        change.row(),
        change.keyChanged(),
        change.duringLoad());
  }
}
