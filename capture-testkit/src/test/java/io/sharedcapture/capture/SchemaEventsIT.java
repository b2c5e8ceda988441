package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.stopOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Page;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class SchemaEventsIT {
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("t").start();
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aCallbackPassesANewColumnHoldsAtARenameAndCanBeResumed() {
    Recorder sink = new Recorder();
    LogConsumer consumer = rig.consume(sink, rig.changesOf("t"));
    rig.sql(
        "ALTER TABLE t ADD n INT DEFAULT 5 FIRST, ADD INDEX (n)",
        "INSERT INTO t VALUES (6, 1, 'a')",
        "ALTER TABLE t RENAME COLUMN v TO w",
        "INSERT INTO t VALUES (7, 2, 'b')",
        "TRUNCATE t");

    assertThat(stopOf(consumer, "t").reason()).isEqualTo(Reason.SCHEMA_CHANGED);
    assertThat(sink.lines()).containsExactly("Altered t", "INSERT t 1");
    await("the store shows the stop", () -> rig.status("t").consumerProblem().isPresent());

    rig.store.resume("t");
    await(
        "it holds at the next",
        () ->
            rig.status("t")
                .consumerProblem()
                .filter(problem -> problem.detail().contains("truncated"))
                .isPresent());

    assertThat(sink.lines()).containsExactly("Altered t", "INSERT t 1", "Altered t", "INSERT t 2");
    assertThat(sink.changes().get(0).row().toMap()).isEqualTo(Map.of("n", 6, "id", 1, "v", "a"));
    assertThat(sink.changes().get(1).row().toMap()).isEqualTo(Map.of("n", 7, "id", 2, "w", "b"));
  }

  @Test
  void aFollowerGetsTypedEventsInOrderAndGoesOnOnceADroppedTableIsBack() {
    Recorder sink = new Recorder(SchemaPolicy.FOLLOW);
    LogConsumer consumer = rig.consume(sink, rig.changesOf("t"));
    rig.capture.close();
    rig.sql(
        "INSERT INTO t VALUES (1, '')",
        "ALTER TABLE t CHANGE v w TEXT",
        "TRUNCATE t",
        "INSERT INTO t VALUES (2, '')",
        "DROP TABLE t");
    rig.start();

    assertThat(stopOf(consumer, "t").reason()).isEqualTo(Reason.TABLE_NOT_FOUND);
    assertThat(sink.lines())
        .containsExactly("INSERT t 1", "Altered t", "Truncated t", "INSERT t 2", "Dropped t");
    TableEvent.Altered altered = (TableEvent.Altered) sink.events().get(1);
    assertThat(altered.before().columnNames()).containsExactly("id", "v");
    assertThat(altered.schema().columnNames()).containsExactly("id", "w");
    assertThat(altered.origins()).containsEntry("w", "v");

    rig.sql("CREATE TABLE fresh (id INT PRIMARY KEY) SELECT 3 AS id", "RENAME TABLE fresh TO t");
    rig.start().sql("INSERT INTO t VALUES (4)");
    rig.settle(consumer);
    await(consumer, "t", ConsumerStatus.State.STREAMING);
    assertThat(sink.lines()).endsWith("Dropped t", "Stale t", "Altered t", "INSERT t 4");
    assertThat(rig.status("t").subscription().problem()).isEmpty();
  }

  @Test
  void aRangeWhoseTableWasDroppedEndsAtItsStop() {
    rig.tables("gone", "back");
    Subscription gone = rig.changesOf("gone");
    Recorder sink = new Recorder(SchemaPolicy.FOLLOW);
    rig.sql("INSERT INTO gone VALUES (1, '')", "DROP TABLE gone");
    LogConsumer consumer = rig.consume(sink, gone);
    Rig.await("it shows why it waits", () -> !rig.status("gone").consumerProblem().isEmpty());
    assertThat(rig.status("gone").subscription().state()).isEqualTo(Subscription.State.SUSPENDED);
    // The name is in another letter case than the table's, as people type it.
    Subscription back =
        rig.capture.subscribe(SubscriptionRequest.of("back", rig.db + ".BACK").changesOnly());
    rig.sql(
        "RENAME TABLE back TO away",
        "RENAME TABLE away TO back",
        "INSERT INTO back VALUES (1, '')");

    rig.capture.unsubscribe("gone");
    rig.capture.unsubscribe("back");

    consumer.awaitEnd(Rig.PATIENCE);
    assertThat(sink.lines()).containsExactly("INSERT gone 1", "Dropped gone");
    CapturedLogSource pages = CapturedLogSource.of(rig.store, gone);
    Page page = pages.read(pages.startCursor());
    while (!page.ended()) {
      page = pages.read(page.next());
    }
    assertThat(page.next()).isEqualTo(pages.headCursor());
    rig.consume(sink, back).awaitEnd(Rig.PATIENCE);
    assertThat(sink.lines()).endsWith("Dropped back", "Stale back", "INSERT back 1");
    rig.assertSound();
  }

  @Test
  void aChoiceOfColumnsSeesNothingOfOtherColumnsAndHasAGapWhenItsOwnGoes() {
    Recorder sink = new Recorder(SchemaPolicy.HOLD);
    SubscriptionRequest request = rig.request("t").withColumns("v").changesOnly();
    LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(request));
    rig.sql("ALTER TABLE t ADD n INT FIRST", "INSERT INTO t VALUES (5, 1, 'a')");
    rig.settle(consumer);
    rig.start().sql("INSERT INTO t VALUES (6, 2, 'b')", "ALTER TABLE t DROP v");

    assertThat(stopOf(consumer, "t").reason()).isEqualTo(Reason.GAP);
    assertThat(sink.changes())
        .extracting(change -> change.row().toMap())
        .containsExactly(Map.of("id", 1, "v", "a"), Map.of("id", 2, "v", "b"));
  }
}
