package io.sharedcapture.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.flink.internal.source.SourceSettings;
import io.sharedcapture.flink.internal.source.StoreAddress;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.scan.Mending;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;

class SharedCaptureSourceTest {
  private static final String URL = "jdbc:mysql://127.0.0.1:1/store?user=u&password=in-the-url";

  @Test
  void everyJavaExampleOfTheManualIsCodeThatThisModuleCompiles() throws IOException {
    String compiled = Files.readString(Path.of("src/test/java/io/sharedcapture/flink/Manual.java"));
    assertThat(Manual.blocks("java"))
        .isNotEmpty()
        .allSatisfy(block -> assertThat(compiled).containsIgnoringWhitespaces(block));
  }

  @Test
  void aSourceIsRefusedWithoutASubscriptionADatabaseOrASensibleRetention() {
    assertThatThrownBy(() -> SharedCaptureSource.of(URL, "c").build())
        .hasMessageContaining("no subscription");
    assertThatThrownBy(() -> SharedCaptureSource.of(URL.replace("store", ""), "c"))
        .hasMessageContaining("names no database")
        .hasMessageNotContaining("in-the-url");
    assertThatThrownBy(
            () ->
                SharedCaptureSource.of(URL, "c")
                    .subscriptions("a")
                    .savepointRetention(Duration.ofHours(-1))
                    .build())
        .hasMessageContaining("negative");
  }

  @Test
  void aMapperThatIgnoresEventsFailsWhenRowsGoStaleWithoutALoad() throws Exception {
    ChangeMapper<Change> plain = (change, out) -> out.collect(change);
    Collector<Change> out = new ListCollector<>(new ArrayList<>());
    TableSchema schema = TableSchema.of(new TableName("shop", "t"), List.of());

    plain.event(new TableEvent.Stale("s", schema, 1, "A column was added.", true, false), out);

    var dropped = new TableEvent.Stale("s", schema, 2, "A partition was dropped.", false, false);
    assertThatThrownBy(() -> plain.event(dropped, out))
        .isInstanceOf(SuppressRestartsException.class)
        .cause()
        .hasMessageContainingAll("shop.t", "A partition was dropped.", "appending()");
  }

  @Test
  void noPlanOrTextFormShowsAPasswordThatTravelsWithTheJob() {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment();
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    tables.executeSql(
        "CREATE TABLE t (id INT) WITH ('connector' = 'shared-capture', 'subscription' = 's', 'password' = 'in-an-option', 'url' = '"
            + URL
            + "')");
    String explained = tables.explainSql("SELECT * FROM t", ExplainDetail.JSON_EXECUTION_PLAN);
    env.fromSource(
            Manual.lines(SharedCaptureSource.of(URL, "c").subscriptions("a")),
            WatermarkStrategy.noWatermarks(),
            "lines")
        .print();
    Manual.changes(env).print();
    var settings =
        new SourceSettings(
            StoreAddress.of(URL, "c").withPassword("in-an-option"),
            List.of("s"),
            Duration.ZERO,
            Mending.NEVER);

    assertThat(explained + env.getExecutionPlan() + settings)
        .contains("Subscription s", "Source: lines", "127.0.0.1:1")
        .doesNotContain("in-the-url", "in-an-option");
  }
}
