package io.sharedcapture.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestServers.class)
class DataStreamIT {
  static final InMemoryReporter METRICS = InMemoryReporter.create();

  @RegisterExtension
  static final MiniClusterExtension CLUSTER =
      Cluster.extension(METRICS.addToConfiguration(new Configuration()));

  private Bakery bakery;

  @BeforeEach
  void open(ServerPair servers) {
    bakery = new Bakery(servers);
    bakery.tables("a", "b");
  }

  @AfterEach
  void close() {
    bakery.close();
  }

  @Test
  void changesCrossTheNetworkWholeAndOnceThoughATaskFailsWithinATransaction() throws Exception {
    bakery.changesOf("a");
    bakery.fill("a", 1, 20_000);
    bakery.sql("UPDATE a SET id = 0 WHERE id = 1");
    Tripwire wire = Tripwire.create();
    int number = wire.number;
    Job<Change> job =
        bakery.run(
            stream(Bakery.flink(), bakery.reading("a").build())
                .filter(change -> Tripwire.pass(number)));

    assertThat(job.awaitCheckpointed(1)).hasSizeLessThan(10_000);
    wire.trip();
    bakery.capture.unsubscribe("a");

    List<Change> changes = job.finished();
    assertThat(changes.stream().map(change -> change.row().getInt("id")).toList())
        .isEqualTo(IntStream.rangeClosed(1, 20_001).map(id -> id % 20_001).boxed().toList());
    assertThat(changes.get(20_000).before().toMap())
        .isEqualTo(Map.of("id", 1, "kind", "k1", "amount", 1));
    assertThat(bakery.unreleased("a")).isZero();
  }

  @Test
  void aPatternsTablesAreSpreadAndLaterOnesJoinAlsoUnderTheNameOfADroppedOne() throws Exception {
    bakery.fill("a", 1, 1);
    bakery.fill("b", 2, 1);
    bakery.capture.subscribe(SubscriptionRequest.of("all", bakery.db + ".*"));
    Job<String> job =
        bakery.run(
            stream(Bakery.flink(), bakery.reading("all").appending().build()).map(new Placed()));
    assertThat(job.await(2))
        .extracting(line -> line.split(" ", -1)[0])
        .containsExactlyInAnyOrder("0", "1");

    bakery.tables("c");
    bakery.fill("c", 3, 1);
    job.await(3);
    bakery.sql("DROP TABLE a");
    job.until(
        () -> "a has ended",
        () -> bakery.store.subscriptions("all").stream().anyMatch(each -> each.stop().isPresent()));
    bakery.tables("a");
    bakery.fill("a", 4, 1);

    assertThat(job.await(4).stream().map(line -> line.substring(2)).distinct())
        .containsExactlyInAnyOrder("a 1", "b 2", "c 3", "a 4");
  }

  @Test
  void eventTimeFollowsCommitsPastAQuietTableAndAnEmptySubtaskAndTheMetricsShowIt()
      throws Exception {
    bakery.tables("c");
    Stream.of("a", "b", "c").forEach(bakery::changesOf);
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment(Bakery.flink());
    WatermarkStrategy<Change> strategy = WatermarkStrategy.forMonotonousTimestamps();
    Job<Long> job =
        bakery.run(
            env.fromSource(bakery.reading("a", "b").build(), strategy, "merged")
                .setParallelism(1)
                .union(env.fromSource(bakery.reading("c").build(), strategy, "spread"))
                .keyBy(Change::subscription, Types.STRING)
                .process(new AtCommitTime()));
    AtomicInteger id = new AtomicInteger();
    job.until(
        () -> "the watermark passes a commit",
        () -> {
          bakery.fill("a", id.incrementAndGet(), 1);
          bakery.fill("c", id.get(), 1);
          return !job.results().isEmpty();
        });

    var metrics = METRICS.findOperatorMetricGroups(job.client.getJobID(), "merged").get(0);
    Map<String, Metric> named = METRICS.getMetricsByGroup(metrics);
    job.until(
        () -> "all are counted",
        () -> metrics.getIOMetricGroup().getNumRecordsInCounter().getCount() == id.get());
    job.until(
        () -> "none is pending",
        () -> ((Gauge<?>) named.get("pendingRecords")).getValue().equals(0L));
    assertThat(metrics.getIOMetricGroup().getNumBytesInCounter().getCount())
        .isEqualTo(12L * id.get());
    for (String lag :
        List.of("currentFetchEventTimeLag", "currentEmitEventTimeLag", "watermarkLag")) {
      assertThat((Long) ((Gauge<?>) named.get(lag)).getValue()).as(lag).isBetween(0L, 60_000L);
    }
  }

  @Test
  void aSavepointOutlivesLaterCheckpointsForItsRetentionAndAnOlderOneFailsWithTheRemedy(
      @TempDir Path folder) throws Exception {
    Subscription b = bakery.changesOf("b");
    bakery.changesOf("a");
    Job<Integer> kept = ids(bakery.reading("a"), null);
    Job<Integer> lapsing = ids(bakery.reading("b").savepointRetention(Duration.ofMillis(1)), null);
    insertAndAwait(1, kept, lapsing);
    String keptPoint = kept.savepoint(folder);
    String lapsedPoint = lapsing.savepoint(folder);
    Cursor atLapsed = CapturedLogSource.of(bakery.store, b).headCursor();
    insertAndAwait(2, kept, lapsing);
    Await.until(
        "the log is pruned",
        () -> catchThrowable(() -> CapturedLogSource.of(bakery.store, b).read(atLapsed)) != null);
    String holds = "SELECT COUNT(*) FROM " + bakery.storeDb + ".capture_hold";
    Await.until(
        "the checkpoints' holds end", () -> Integer.parseInt(bakery.state.value(holds)) <= 4);
    kept.close();
    lapsing.close();

    assertThat(ids(bakery.reading("a"), keptPoint).await(1)).containsExactly(2);
    CaptureException refusal = ids(bakery.reading("b"), lapsedPoint).failure();
    assertThat(refusal.reason()).isEqualTo(Reason.CURSOR_PRUNED);
    assertThat(refusal)
        .hasMessageContainingAll(
            "savepoint retention", "reload the subscription and restore again");

    bakery.capture.reload("b");
    assertThat(ids(bakery.reading("b"), lapsedPoint).failure())
        .hasMessageContainingAll("is being reloaded", "appending()");
    assertThat(ids(bakery.reading("b").appending(), lapsedPoint).await(2)).containsExactly(1, 2);
  }

  @Test
  void aTruncateAGapAndAnUnknownNameEachFailTheJobWithTheReason() throws Exception {
    Stream.of("a", "b").forEach(bakery::changesOf);
    bakery.sql("TRUNCATE a", "SET binlog_format = STATEMENT", "INSERT INTO b VALUES (1, '', 1)");

    assertThat(
            Stream.of(
                ids(bakery.reading("a"), null),
                ids(bakery.reading("b"), null),
                ids(bakery.reading("A"), null)))
        .extracting(job -> job.failure().reason())
        .containsExactly(Reason.SCHEMA_CHANGED, Reason.GAP, Reason.UNKNOWN_SUBSCRIPTION);
  }

  @Test
  void anAppendingJobGetsNoRowAgainWhenRowsGoStale() throws Exception {
    bakery.fill("a", 1, 2);
    bakery.capture.subscribe(SubscriptionRequest.of("a", bakery.db + ".a"));
    var job = ids(bakery.reading("a").appending(), null);
    job.await(2);
    bakery.sql(
        "ALTER TABLE a ADD made DATETIME DEFAULT NOW()",
        "INSERT INTO a (id, kind, amount) VALUES (3, '', 0)");
    job.await(3);
    job.until(() -> "all is released", () -> bakery.unreleased("a") == 0);

    assertThat(bakery.store.subscription("a").orElseThrow().state())
        .isEqualTo(Subscription.State.STREAMING);
    assertThat(job.results()).hasSize(3);
  }

  @Test
  void aPatternsDroppedTableFailsAJobThatMayKeepItsRows() throws Exception {
    bakery.fill("a", 1, 1);
    bakery.capture.subscribe(SubscriptionRequest.of("all", bakery.db + ".*"));
    var job = ids(bakery.reading("all"), null);
    job.await(1);
    bakery.sql("DROP TABLE a");

    assertThat(job.failure().reason()).isEqualTo(Reason.SCHEMA_CHANGED);
  }

  @Test
  @Tag("external")
  void aJobFailsRatherThanWaitForASubscriptionThatAnotherReads() throws Exception {
    bakery.changesOf("a");
    Job<Integer> first = ids(bakery.reading("a"), null);
    bakery.fill("a", 1, 1);
    first.await(1);
    Configuration once = Bakery.flink();
    once.setString("restart-strategy.type", "none");

    assertThat(bakery.run(stream(once, bakery.reading("a").build())).failure().reason())
        .isEqualTo(Reason.OWNED_ELSEWHERE);
    bakery.fill("a", 2, 1);
    assertThat(first.await(2)).containsExactly(1, 2);
  }

  private void insertAndAwait(int id, Job<?>... jobs) {
    bakery.fill("a", id, 1);
    bakery.fill("b", id, 1);
    Stream.of(jobs).forEach(job -> job.awaitCheckpointed(id));
  }

  private Job<Integer> ids(SharedCaptureSource source, String savepoint) throws Exception {
    Configuration configuration = Bakery.flink();
    if (savepoint != null) {
      configuration.set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
      configuration.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
    }
    return bakery.run(
        stream(
            configuration,
            source.build(Types.INT, (change, out) -> out.collect(change.row().getInt("id")))));
  }

  private static <T> DataStream<T> stream(Configuration configuration, Source<T, ?, ?> source) {
    return StreamExecutionEnvironment.getExecutionEnvironment(configuration)
        .fromSource(source, WatermarkStrategy.noWatermarks(), "changes")
        .uid("changes");
  }

  private static final class Placed extends RichMapFunction<Change, String> {
    private static final long serialVersionUID = 1;

    @Override
    public String map(Change change) {
      return getRuntimeContext().getTaskInfo().getIndexOfThisSubtask()
          + " "
          + change.table().table()
          + " "
          + change.key().get(0);
    }
  }

  private static final class AtCommitTime extends KeyedProcessFunction<String, Change, Long> {
    private static final long serialVersionUID = 1;

    @Override
    public void processElement(Change change, Context context, Collector<Long> out) {
      assertThat(context.timestamp()).isEqualTo(change.commitTime().toEpochMilli());
      context.timerService().registerEventTimeTimer(context.timestamp());
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Long> out) {
      out.collect(time);
    }
  }
}
