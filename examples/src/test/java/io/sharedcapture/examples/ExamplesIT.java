package io.sharedcapture.examples;

import static io.sharedcapture.examples.Shop.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.TestChanges;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class ExamplesIT {
  private static final class Versions implements Guide.Index {
    final Map<List<Object>, Long> byKey = new ConcurrentHashMap<>();
    long loadStart;

    @Override
    public void put(List<Object> key, Row row, long version) {
      byKey.merge(key, version, Math::max);
    }

    @Override
    public void delete(List<Object> key, long version) {
      byKey.remove(key);
    }

    @Override
    public void deleteOlderThan(long version) {
      byKey.values().removeIf(written -> written < version);
    }

    @Override
    public void saveLoadStart(long version) {
      loadStart = version;
    }

    @Override
    public long loadStart() {
      return loadStart;
    }
  }

  @Test
  void theReadmesExamplePrintsRowsThenChangesAndEnds(ServerPair servers) {
    Shop.create(servers);
    try (ChildJvm example = ChildJvm.start(Quickstart.class, servers.source().url("shop"))) {
      assertThat(example.awaitLine("LOAD")).isEqualTo("LOAD {id=1, customer=7, amount=9.50}");
      servers.source().execute("UPDATE shop.orders SET amount = 12");

      assertThat(example.awaitLine("UPDATE")).isEqualTo("UPDATE {id=1, customer=7, amount=12.00}");
      example.send("");
      assertThat(example.awaitExit()).isZero();
    }
  }

  @Test
  void runningSumsStopAtAReloadRatherThanCountItsRowsAgain(ServerPair servers) throws Exception {
    var orders =
        TestChanges.table(
            "shop.orders",
            Column.builder("customer", ColumnType.BIGINT).build(),
            Column.builder("amount", ColumnType.INT).build());
    var loaded = new TestChanges().load(orders, Map.of("customer", 7, "amount", 9)).batch();

    try (Connection target = servers.state().connect("")) {
      assertThatThrownBy(() -> PostgresRevenue.write(target, loaded))
          .isInstanceOf(StopSubscriptionException.class);
    }
  }

  @Test
  void theGuidesExamplesWork(ServerPair servers) throws Exception {
    String target = servers.state().createDatabase("copy");
    Versions index = new Versions();
    index.put(List.of(99), null, 0);
    List<Change> paged = new ArrayList<>();
    try (CaptureStore store = CaptureStore.open(Shop.create(servers), "shop");
        SharedCapture capture =
            SharedCapture.builder().source(servers.source().url()).store(store).start();
        LogConsumer mirror =
            Guide.mirror(store, Guide.subscribe(capture), servers.state().dataSource(target));
        LogConsumer names =
            CapturedLogSource.of(store, capture.subscribe("names", "shop.customers"))
                .consume(new Guide.IndexSink(index))) {
      Await.until(
          "both have loaded",
          () ->
              Stream.concat(mirror.status().stream(), names.status().stream())
                  .allMatch(status -> status.state() == ConsumerStatus.State.STREAMING));
      servers
          .source()
          .execute(
              "INSERT INTO shop.customers VALUES (7, 'Acme', '555')",
              "UPDATE shop.customers SET id = 8",
              "DELETE FROM shop.orders");
      capture.awaitCaughtUp(PATIENCE);
      mirror.awaitCaughtUp(PATIENCE);
      names.awaitCaughtUp(PATIENCE);
      Guide.readPages(store, (page, cursor) -> paged.addAll(page.changes()));
    }

    assertThat(servers.state().query("SELECT * FROM " + target + ".customers"))
        .containsExactly(List.of("8", "Acme"));
    assertThat(index.byKey).containsOnlyKeys(List.of(List.<Object>of(8)));
    assertThat(paged).singleElement().asString().startsWith("DELETE on shop.orders");
  }
}
