package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.tuple;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.LogReader;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.ServerPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What sinks other than the table sink, and readers, get of a cascade that the binlog lacks. */
@ExtendWith(UnloggedCascades.class)
class CascadeEventsIT {
  private final Mirror mirror;

  CascadeEventsIT(ServerPair servers) {
    mirror = new Mirror(servers);
    Invoices.create(mirror, 5);
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aSinkIsToldWhichRowsWentAndWhichWereSet() {
    List<Cascades> told = new CopyOnWriteArrayList<>();
    try (LogConsumer consumer = source("invoice", "line").consume(onCascade(told::add))) {
      mirror.source(
          "BEGIN",
          "DELETE FROM customer WHERE id < 3",
          "UPDATE customer SET id = 9 WHERE id = 3",
          "COMMIT");
      catchUp(consumer);
    }

    assertThat(told).extracting(Cascades::endsTransaction).containsExactly(false, true);
    Map<String, TableEvent.Cascaded> deleted =
        told.get(0).events().stream()
            .collect(Collectors.toMap(TableEvent::subscription, event -> event));
    assertThat(deleted.get("invoice").matches())
        .extracting(
            match -> match.key().name(),
            match -> match.where().getInt("customer"),
            TableEvent.Cascaded.Match::set)
        .containsExactly(tuple("billed", 1, null), tuple("billed", 2, null));
    assertThat(deleted.get("line").onward())
        .extracting(ForeignKey::columns)
        .containsExactly(List.of("invoice"));
    assertThatExceptionOfType(CaptureException.class)
        .isThrownBy(deleted.get("line")::matches)
        .withMessageContaining("cannot name");
    assertThat(told.get(1).events())
        .singleElement()
        .satisfies(
            event ->
                assertThat(event.matches().get(0).set().toMap()).isEqualTo(Map.of("customer", 9)));
  }

  @Test
  void aSinkThatIgnoresCascadesStopsOnlyWhenOneCanHaveRun() {
    List<Object> keys = new CopyOnWriteArrayList<>();
    try (LogConsumer consumer =
        source("line")
            .consume(batch -> batch.changes().forEach(change -> keys.addAll(change.key())))) {
      mirror.source(
          "INSERT INTO customer VALUES (6, 'new')",
          "UPDATE customer SET name = 'renamed'",
          "UPDATE customer SET id = 7 WHERE id = 1",
          "BEGIN",
          "DELETE FROM customer WHERE id = 2",
          "ROLLBACK",
          "SET foreign_key_checks = 0",
          "DELETE FROM customer WHERE id = 3",
          "SET foreign_key_checks = 1",
          "INSERT INTO line VALUES (1, 10)");
      catchUp(consumer);
      assertThat(consumer.status().get(0).problem()).isEmpty();

      mirror.source("DELETE FROM customer WHERE id = 4", "INSERT INTO line VALUES (2, 10)");
      mirror.await(() -> consumer.status().get(0).state() == ConsumerStatus.State.STOPPED);
      Problem stop = consumer.status().get(0).problem().orElseThrow();
      assertThat(stop.reason()).isEqualTo(Reason.UNLOGGED_CASCADE);
      assertThat(keys).containsExactly(1);

      mirror.store.skip(
          "line",
          Long.parseLong(stop.detail().replaceAll(".* at version (\\d+).*", "$1")),
          "no lines are kept");
      mirror.await(() -> keys.contains(2));
    }
  }

  @Test
  void aReaderGetsTheEventInItsTransactionUnlessItDoesWithout() {
    CapturedLogSource source = source("customer", "invoice", "line");
    Subscription careless =
        mirror.capture.subscribe(
            SubscriptionRequest.of("careless", mirror.db + ".invoice")
                .changesOnly()
                .acceptingUnloggedCascades());
    mirror.source("DELETE FROM customer WHERE id = 1");
    mirror.capture.awaitCaughtUp(Mirror.PATIENCE);

    List<String> polls = new ArrayList<>();
    try (LogReader reader = source.openReader()) {
      reader.add(careless);
      mirror.await(
          () -> {
            LogReader.Polled polled = reader.poll(Duration.ofMillis(100));
            polled.changes().forEach(change -> polls.add("change " + polled.endsTransaction()));
            polled
                .event()
                .filter(TableEvent.Cascaded.class::isInstance)
                .ifPresent(event -> polls.add("cascade " + polled.endsTransaction()));
            return polls.contains("cascade true");
          });
    }
    assertThat(polls).containsExactly("change false", "cascade false", "cascade true");
  }

  @Test
  void aStartInThePastGetsTheCascadesSinceAndThoseAfterIt() {
    List<String> place =
        mirror
            .servers
            .source()
            .query(
                mirror.servers.source().isAtLeast(8, 2)
                    ? "SHOW BINARY LOG STATUS"
                    : "SHOW MASTER STATUS")
            .get(0);
    mirror.source("DELETE FROM customer WHERE id = 1");
    Subscription past =
        mirror.capture.subscribe(
            mirror
                .request("invoice")
                .changesOnly()
                .startingAfter(place.get(0) + ":" + place.get(1)));
    List<Integer> gone = new CopyOnWriteArrayList<>();
    Sink sink =
        onCascade(
            cascades ->
                cascades
                    .events()
                    .get(0)
                    .matches()
                    .forEach(match -> gone.add(match.where().getInt("customer"))));

    try (LogConsumer consumer = CapturedLogSource.of(mirror.store, past).consume(sink)) {
      mirror.await(
          () ->
              !gone.isEmpty()
                  && consumer.status().get(0).state() == ConsumerStatus.State.STREAMING);
      mirror.source("DELETE FROM customer WHERE id = 2");
      mirror.await(() -> gone.size() > 1);
    }
    assertThat(gone).containsExactly(1, 2);
  }

  @Test
  void aParentThatTheAccountMayNotReadIsNamedWithItsGrant() {
    String user = mirror.db;
    String grant = "GRANT SELECT ON `" + mirror.db + "`.`customer` TO ";
    mirror.source(
        "CREATE USER " + user,
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user,
        "GRANT ALL ON shared_capture.* TO " + user,
        "GRANT SELECT ON invoice TO " + user,
        "GRANT SELECT ON line TO " + user);
    mirror.capture.close();
    mirror.capture =
        SharedCapture.builder()
            .source(mirror.servers.source().url().replace("user=root", "user=" + user))
            .store(mirror.store)
            .start();

    Problem refusal =
        catchThrowableOfType(CaptureException.class, () -> mirror.subscribe("line")).problem();

    assertThat(refusal.reason()).isEqualTo(Reason.UNLOGGED_CASCADE);
    assertThat(refusal.remedy()).contains(grant);
    mirror.source(
        refusal.remedy().substring(refusal.remedy().indexOf(grant), refusal.remedy().indexOf(';')));
    mirror.subscribe("line");

    mirror.source(
        "CREATE TABLE secret (id INT PRIMARY KEY)",
        "ALTER TABLE line ADD COLUMN secret INT, ADD FOREIGN KEY (secret) REFERENCES secret (id) ON DELETE SET NULL",
        "INSERT INTO secret VALUES (1)",
        "DELETE FROM secret");
    try (LogConsumer consumer =
        CapturedLogSource.named(mirror.store, "line").consume(batch -> {})) {
      mirror.await(() -> consumer.status().get(0).state() == ConsumerStatus.State.STOPPED);
      assertThat(consumer.status().get(0).problem().orElseThrow().detail())
          .contains(grant.replace("customer", "secret"));
    }
  }

  private static Sink onCascade(Consumer<Cascades> handler) {
    return new Sink() {
      @Override
      public void write(Batch batch) {}

      @Override
      public void onCascade(Cascades cascades) {
        handler.accept(cascades);
      }
    };
  }

  private CapturedLogSource source(String... tables) {
    return CapturedLogSource.of(
        mirror.store,
        mirror.capture.subscribe(
            Stream.of(tables).map(table -> mirror.request(table).changesOnly()).toList()));
  }

  private void catchUp(LogConsumer consumer) {
    mirror.capture.awaitCaughtUp(Mirror.PATIENCE);
    consumer.awaitCaughtUp(Mirror.PATIENCE);
  }
}
