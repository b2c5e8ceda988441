package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.stopOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Page;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What each kind of reader gets when old rows change, or changes are lost. */
@ExtendWith(TestServers.class)
class StaleRowsIT {
  private static final String DROP_PARTITION = "ALTER TABLE t DROP PARTITION old";
  private static final String ADD_CLOCK =
      "ALTER TABLE t ADD created TIMESTAMP DEFAULT CURRENT_TIMESTAMP";

  private final Recorder sink = new Recorder();
  private final Recorder follower = new Recorder(SchemaPolicy.FOLLOW);
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers);
    rig.sql(
        """
        CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9), n SMALLINT, e ENUM('a'), m DECIMAL(5, 2))
        PARTITION BY RANGE (id) (PARTITION old VALUES LESS THAN (10), PARTITION new VALUES LESS THAN MAXVALUE)""",
        "INSERT INTO t (id) VALUES (1), (11)");
    rig.start();
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void byDefaultALambdaPassesWhatCannotHurtItAndIsNotLoadedAgain() {
    LogConsumer consumer = loaded(batch -> sink.write(batch));
    rig.sql(
        ADD_CLOCK,
        "ALTER TABLE t ADD twice INT AS (id * 2) STORED, ADD half INT AS (id / 2), ADD doc JSON NOT NULL",
        "ALTER TABLE t MODIFY v TEXT, MODIFY n INT DEFAULT 3, MODIFY e ENUM('a', 'b'), MODIFY m DECIMAL(9, 2), ADD KEY (n)",
        "INSERT INTO t (id, doc) VALUES (12, '1')",
        "ALTER TABLE t MODIFY n BIGINT",
        "INSERT INTO t (id, doc) VALUES (13, '1')");

    assertThat(stopOf(consumer, "t").detail()).contains("was altered");
    assertThat(sink.lines()).containsExactly("LOAD t 1", "LOAD t 11", "INSERT t 12");
    assertThat(generation()).isOne();
  }

  @Test
  void aSinkThatIgnoresEventsNeverKeepsRowsThatAreGoneUnlessItKeepsNone() {
    LogConsumer keeping = loaded(batch -> {});
    LogConsumer changes = rig.consume(batch -> {}, changesOnly("changes"));
    LogConsumer appending =
        rig.consume(
            Sink.appending(sink),
            rig.capture.subscribe(SubscriptionRequest.of("all", rig.db + ".t")));
    appending.awaitDelivered("all", PATIENCE);
    rig.sql(DROP_PARTITION, "INSERT INTO t (id) VALUES (12)");

    assertThat(stopOf(changes, "changes").remedy()).contains("appending");
    assertThat(stopOf(keeping, "t").detail()).contains("partition");
    rig.store.resume("t");
    await("it stops at the load", () -> stopOf(keeping, "t").remedy().contains("onEvent"));
    rig.settle(appending);
    assertThat(sink.lines()).containsExactly("LOAD all 1", "LOAD all 11", "INSERT all 12");
  }

  @Test
  void aLambdaCanFollowAndIsThenGivenANewColumnsValues() {
    Subscription all = rig.capture.subscribe(rig.request("t"));
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, all)
                .withSchemaPolicy(SchemaPolicy.FOLLOW)
                .consume(batch -> sink.write(batch)));
    consumer.awaitDelivered("t", PATIENCE);
    rig.sql("ALTER TABLE t DROP v", ADD_CLOCK);
    delivered(consumer);

    assertThat(sink.lines()).containsExactly("LOAD t 1", "LOAD t 11", "LOAD t 1", "LOAD t 11");
    assertThat(sink.changes().get(3).row().isNull("created")).isFalse();
  }

  @Test
  void aFollowerThatKeepsRowsGetsOneLoadBesideEveryChange() {
    LogConsumer consumer = loaded(follower);
    rig.capture.close();
    rig.sql(DROP_PARTITION, "INSERT INTO t (id) VALUES (2)", "DELETE FROM t WHERE id = 2");
    rig.start();
    delivered(consumer);

    assertThat(follower.lines())
        .endsWith(
            "LoadEnded t",
            "Stale t",
            "LoadBegan t",
            "INSERT t 2",
            "DELETE t 2",
            "LOAD t 11",
            "LoadEnded t");
    assertThat(follower.changes()).allMatch(Change::duringLoad);
    assertThat(rig.store.skippedChanges()).isEmpty();
    rig.assertSound();
  }

  @Test
  void lostChangesStopAFollowerOfChangesOnlyAndAreMadeUpForInOneThatLoads() {
    Recorder outbox = new Recorder(SchemaPolicy.FOLLOW);
    LogConsumer changes = rig.consume(outbox, changesOnly("changes"));
    LogConsumer consumer = loaded(follower);
    consumer.close();
    rig.sql(
        "SET binlog_format = STATEMENT",
        "DELETE FROM t WHERE id = 1",
        "UPDATE t SET n = 1",
        "UPDATE t SET n = 2");
    rig.sql("INSERT INTO t (id) VALUES (2)", "DELETE FROM t WHERE id = 2");
    rig.settle(changes);
    delivered(rig.closing(CapturedLogSource.named(rig.store, "t").consume(follower)));

    assertThat(follower.lines())
        .containsSubsequence(
            "Stale t", "LoadBegan t", "INSERT t 2", "DELETE t 2", "LOAD t 11", "LoadEnded t");
    assertThat(generation()).isEqualTo(2);
    assertThat(stopOf(changes, "changes").reason()).isEqualTo(Reason.GAP);
    rig.store.resume("changes");
    await("one resume passes all three", () -> outbox.lines().contains("DELETE changes 2"));
    assertThat(outbox.changes())
        .extracting(Change::kind)
        .containsExactly(ChangeKind.INSERT, ChangeKind.DELETE);
    assertThat(rig.store.skippedChanges())
        .extracting(SkippedChange::subscription)
        .contains("t", "changes");
  }

  @Test
  void onlyTheRowsBetweenTwoDefinitionsThatCannotBeKnownAreLost() {
    rig.sql(
        "CREATE TABLE a (id INT PRIMARY KEY, x INT, y INT)",
        "CREATE TABLE b (id INT PRIMARY KEY, y INT, x INT)",
        "CREATE TABLE c LIKE a",
        "CREATE TABLE d LIKE b");
    LogConsumer consumer = rig.consume(follower, rig.changesOf("t"));
    rig.capture.close();
    rig.sql(
        "RENAME TABLE t TO t1, a TO t",
        "RENAME TABLE t TO t2, b TO t",
        "INSERT INTO t (id, x) VALUES (1, 5)");
    rig.start().settle(consumer);
    assertThat(follower.lines()).containsExactly("Stale t", "Altered t", "INSERT t 1");

    rig.capture.close();
    rig.sql(
        "RENAME TABLE t TO t3, c TO t",
        "INSERT INTO t (id, x) VALUES (2, 5)",
        "INSERT INTO t (id, x) VALUES (3, 5)");
    rig.sql("RENAME TABLE t TO t4, d TO t", "INSERT INTO t (id, x) VALUES (4, 5)");
    rig.start().settle(consumer);
    assertThat(stopOf(consumer, "t").detail())
        .contains("changed again before the reader got there");
    rig.store.resume("t");
    await("the later change arrives", () -> follower.lines().contains("INSERT t 4"));
    assertThat(follower.changes())
        .extracting(change -> change.row().get("x"))
        .containsExactly(5, 5);
    assertThat(rig.store.skippedChanges()).hasSize(1);
    rig.assertSound();
  }

  @Test
  void aTableThatIsCreatedAnewInABacklogIsKnownByItsStatement() {
    LogConsumer consumer = rig.consume(follower, rig.changesOf("t"));
    rig.capture.close();
    rig.sql(
        "DROP TABLE t",
        "CREATE TABLE t (id INT PRIMARY KEY, s ENUM('x', 'y') NOT NULL) CHARSET latin1 SELECT 1 AS id, 'x' AS s",
        "INSERT INTO t VALUES (2, 'y')",
        "ALTER TABLE t DROP s",
        "INSERT INTO t VALUES (3)");
    rig.start().settle(consumer);

    assertThat(follower.lines())
        .containsExactly(
            "Dropped t", "Stale t", "Altered t", "INSERT t 2", "Altered t", "INSERT t 3");
    assertThat(follower.changes().get(0).row().getString("s")).isEqualTo("y");
  }

  @Test
  void aTableThatCannotBeCapturedForAWhileSaysWhyAndGoesOnAfterwards() {
    rig.tables("u");
    LogConsumer consumer = rig.consume(follower, rig.changesOf("u"));
    rig.sql("ALTER TABLE u ENGINE = MyISAM");
    assertThat(stopOf(consumer, "u").detail()).contains("MyISAM");
    rig.start().sql("ALTER TABLE u ENGINE = InnoDB", "INSERT INTO u VALUES (1, '')");
    rig.settle(consumer);

    await(consumer, "u", ConsumerStatus.State.STREAMING);
    assertThat(follower.lines()).containsExactly("Stale u", "INSERT u 1");
  }

  @Test
  void aChoiceOfColumnsIsStaleOnlyIfOneOfThemIs() {
    Recorder holding = new Recorder(SchemaPolicy.HOLD);
    LogConsumer consumer =
        rig.consume(
            holding, rig.capture.subscribe(rig.request("t").withColumns("v").changesOnly()));
    rig.sql(
        ADD_CLOCK,
        "ALTER TABLE t MODIFY m DECIMAL(5, 1)",
        "INSERT INTO t (id) VALUES (2)",
        "ALTER TABLE t CHANGE v n VARCHAR(9), CHANGE n v SMALLINT");

    assertThat(stopOf(consumer, "t").detail()).contains("other columns into the choice");
    assertThat(holding.lines()).containsExactly("INSERT t 2");
  }

  @Test
  void pagesBeginALoadAndAskForItsRows() {
    loaded(sink).close();
    CapturedLogSource pages = CapturedLogSource.named(rig.store, "t");
    Cursor[] cursor = {pages.headCursor()};
    rig.sql(DROP_PARTITION);

    await(
        "the load ends",
        () -> {
          Page page = pages.read(cursor[0]);
          cursor[0] = page.next();
          page.event().ifPresent(follower::onEvent);
          follower.write(new Batch(page.changes(), true));
          return follower.lines().contains("LoadEnded t");
        });
    assertThat(follower.lines())
        .containsExactly("Stale t", "LoadBegan t", "LOAD t 11", "LoadEnded t");
  }

  private Subscription changesOnly(String name) {
    return rig.capture.subscribe(SubscriptionRequest.of(name, rig.db + ".t").changesOnly());
  }

  private LogConsumer loaded(Sink into) {
    LogConsumer consumer = rig.consume(into, rig.capture.subscribe(rig.request("t")));
    consumer.awaitDelivered("t", PATIENCE);
    return consumer;
  }

  private void delivered(LogConsumer consumer) {
    rig.capture.awaitCaughtUp(PATIENCE);
    consumer.awaitDelivered("t", PATIENCE);
  }

  private long generation() {
    return rig.store.subscription("t").orElseThrow().generation();
  }
}
