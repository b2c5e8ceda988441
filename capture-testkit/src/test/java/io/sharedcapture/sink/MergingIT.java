package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.sink.Copies.Make;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith({TestServers.class, TestPostgres.class})
class MergingIT {
  private static final List<String> TENANTS = List.of("a", "b");

  private final Mirror mirror;
  private final PostgresServer postgres;
  private Copies copies;

  MergingIT(ServerPair servers, PostgresServer postgres) {
    mirror = new Mirror(servers);
    this.postgres = postgres;
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @ParameterizedTest
  @EnumSource
  void aTruncateOrAReloadTouchesOnlyItsTenant(Make make) {
    subscribe(make, "id INT PRIMARY KEY, code VARCHAR(9) UNIQUE", "(1, 'x'), (2, 'y')");
    on("b", "ALTER TABLE orders ADD extra INT NOT NULL DEFAULT 3");
    mirror.start(sink());
    assertMerged();
    assertThat(copies.columns("orders")).containsExactly("tenant", "id", "code", "extra");

    on("a", "TRUNCATE orders", "INSERT INTO orders VALUES (2, 'x')");
    assertMerged();

    on("b", "SET sql_log_bin = 0", "DELETE FROM orders WHERE id = 1");
    mirror.capture.reload("b");
    assertMerged();
    assertThat(copies.read("SELECT COUNT(*) FROM $.orders")).containsExactly("2");
  }

  @ParameterizedTest
  @EnumSource
  void tenantsAreMigratedOneByOneThroughLostConnections(Make make) {
    subscribe(
        make,
        "id INT PRIMARY KEY, note VARCHAR(9), gone INT NOT NULL, price INT, state ENUM('new', 'paid'), KEY (gone)",
        "(1, 'x', 5, 7, 'paid'), (2, NULL, 6, 8, 'new')");
    mirror.start(sink());
    mirror.settle();
    mirror.start(WatchedSink.dying(sink()));

    int id = 10;
    for (String tenant : TENANTS) {
      on(
          tenant,
          "ALTER TABLE orders RENAME COLUMN note TO remark, DROP gone, ADD due DATE NOT NULL DEFAULT '2030-01-02',"
              + " MODIFY id BIGINT, MODIFY price BIGINT UNSIGNED, MODIFY state ENUM('new', 'paid', '%s')"
                  .formatted(tenant));
      on(
          "a",
          "INSERT INTO orders (id, price, state) VALUES (%d, 18446744073709551615, 3)"
              .formatted(id++));
      on("b", "UPDATE orders SET price = price + 1, state = 'paid'");
      assertMerged();
    }

    assertThat(copies.columns("orders"))
        .containsExactly("tenant", "id", "price", "state", "remark", "due");
    assertThat(TENANTS).allMatch(tenant -> mirror.loadsOf(tenant) == 1);
  }

  @ParameterizedTest
  @EnumSource
  void aColumnWhoseTypesHaveNothingInCommonIsTextUntilAllTenantsAgree(Make make) {
    subscribe(make, "id INT PRIMARY KEY, zip VARCHAR(5), a INT, b INT", "(1, '01234', 1, 2)");
    mirror.start(sink());
    mirror.settle();

    for (String tenant : TENANTS) {
      on(
          tenant,
          "ALTER TABLE orders RENAME COLUMN a TO b, RENAME COLUMN b TO a",
          "ALTER TABLE orders MODIFY zip INT");
      mirror.await(
          () ->
              copies
                  .read(
                      "SELECT CONCAT(zip, '') FROM $.orders WHERE tenant = '"
                          + database(tenant)
                          + "'")
                  .contains("1234"));
      assertMerged();
    }

    assertThat(copies.read("SELECT zip + 1 FROM $.orders")).containsExactly("1235", "1235");
  }

  @ParameterizedTest
  @EnumSource
  void anotherConsumerLearnsOfTheDdlThatATenantsEventHasRun(Make make) {
    subscribe(make, "id INT PRIMARY KEY, state ENUM('new', 'paid')", "(1, 'new')");
    try (LogConsumer first = CapturedLogSource.named(mirror.store, "a").consume(sink());
        LogConsumer second = CapturedLogSource.named(mirror.store, "b").consume(sink())) {
      Runnable settle =
          () -> {
            mirror.capture.awaitCaughtUp(Mirror.PATIENCE);
            first.awaitDelivered("a", Mirror.PATIENCE);
            second.awaitDelivered("b", Mirror.PATIENCE);
          };
      settle.run();
      on("a", "ALTER TABLE orders MODIFY state ENUM('new', 'paid', 'a')");
      on("a", "INSERT INTO orders VALUES (2, 'a')");
      settle.run();
      on("b", "ALTER TABLE orders MODIFY state ENUM('new', 'paid', 'b')");
      settle.run();
      on("a", "INSERT INTO orders VALUES (3, 'paid')");
      settle.run();
    }

    assertThat(copies.read("SELECT state FROM $.orders ORDER BY tenant, id"))
        .containsExactly("new", "a", "paid", "new");
  }

  @ParameterizedTest
  @EnumSource
  void tablesThatCannotShareACopyAreRefused(Make make) {
    subscribe(make, "id INT PRIMARY KEY, n INT NOT NULL", "(1, 1)");
    mirror.start(copies.sink());
    mirror.settle();
    List<String> stopped =
        TENANTS.stream().filter(name -> mirror.status(name).problem().isPresent()).toList();
    assertThat(stopped).hasSize(1);
    assertThat(mirror.problem(stopped.get(0)).toString())
        .contains("already fed by", "merge tables");

    copies.run("DROP TABLE orders");
    on("b", "ALTER TABLE orders DROP PRIMARY KEY, ADD PRIMARY KEY (n)");
    mirror.stop();
    mirror.capture.subscribe(SubscriptionRequest.of("a2", database("a") + ".orders"));
    try (LogConsumer consumer = CapturedLogSource.named(mirror.store, "a2").consume(sink())) {
      consumer.awaitDelivered("a2", Mirror.PATIENCE);
      consumer.add(mirror.capture.subscribe("b2", database("b") + ".orders"));
      assertThatThrownBy(() -> consumer.awaitDelivered("b2", Mirror.PATIENCE))
          .hasMessageContaining("the key [id] and the key [n]");
    }
  }

  private JdbcSink sink() {
    return copies.sink().merging("tenant").followingSchema();
  }

  private void subscribe(Make make, String columns, String rows) {
    copies = new Copies(make, mirror, postgres);
    for (String tenant : TENANTS) {
      mirror.source("CREATE DATABASE " + database(tenant));
      on(tenant, "CREATE TABLE orders (" + columns + ")", "INSERT INTO orders VALUES " + rows);
      mirror.capture.subscribe(tenant, database(tenant) + ".orders");
    }
  }

  private void on(String tenant, String... sql) {
    mirror.source(
        Stream.concat(Stream.of("USE " + database(tenant)), Stream.of(sql)).toArray(String[]::new));
  }

  private String database(String tenant) {
    return mirror.db + "_" + tenant;
  }

  /** Each tenant's rows have its values, and NULL in the columns that it lacks. */
  private void assertMerged() {
    mirror.settle();
    List<String> all = copies.columns("orders");
    List<String> expected = new ArrayList<>();
    for (String tenant : TENANTS) {
      assertThat(mirror.status(tenant).problem()).isEmpty();
      List<String> own = copies.sourceColumns(database(tenant), "orders");
      assertThat(all).containsAll(own);
      String values =
          all.stream()
              .skip(1)
              .map(name -> own.contains(name) ? name : "NULL")
              .collect(Collectors.joining(", "));
      expected.addAll(
          copies.inSource(
              "SELECT '%1$s', %2$s FROM %1$s.orders".formatted(database(tenant), values)));
    }
    assertThat(copies.read("SELECT * FROM $.orders")).containsExactlyInAnyOrderElementsOf(expected);
  }
}
