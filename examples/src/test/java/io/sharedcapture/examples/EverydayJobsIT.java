package io.sharedcapture.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.LogListener;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestServers.class)
class EverydayJobsIT {
  /** Creating them takes most of the time, so the full 2,000 are asked for with this property. */
  private static final int TENANTS = Integer.getInteger("sharedcapture.tenants", 200);

  @Test
  void aTenantThatCameWhileTheProcessWasDeadJoinsWithItsRows(ServerPair servers) {
    Shop.create(servers);
    MySqlServer source = servers.source();
    try {
      createTenants(source, List.of("a", "test"));
      try (ChildJvm first = start("tenants", source)) {
        first.awaitLine("got tenant_a [1]");
      }
      createTenants(source, List.of("b"));
      source.execute("INSERT INTO tenant_a.orders VALUES (2)");
      try (ChildJvm next = start("tenants", source)) {
        createTenants(source, List.of("c"));
        List<String> wanted = List.of("got tenant_a [2]", "got tenant_b [1]", "got tenant_c [1]");
        Await.until(next::output, () -> wanted.stream().allMatch(next.output()::contains));
        assertThat(next.output()).doesNotContain("tenant_test");
      }
    } finally {
      List.of("a", "b", "c", "test")
          .forEach(name -> source.execute("DROP DATABASE IF EXISTS tenant_" + name));
    }
  }

  @Test
  void everyInstanceEvictsAndKilledOnesLeaveNothing(ServerPair servers) {
    Shop.create(servers);
    MySqlServer source = servers.source();
    source.execute("INSERT INTO shop.customers VALUES (7, 'Acme', '555')");
    Map<List<Object>, String> cache =
        new ConcurrentHashMap<>(Map.of(List.of(7), "Acme", List.of(9), "Other"));
    try (ChildJvm reader = start("cache", source);
        SharedCapture standby = SharedCapture.builder().source(source.url()).start()) {
      try (LogListener ignored = EverydayJobs.cache(standby, cache)) {
        source.execute("UPDATE shop.customers SET id = 8");
        reader.awaitLine("evicted [7]");
        Await.until("7 is evicted here too", () -> cache.keySet().equals(Set.of(List.of(9))));
        reader.kill();
        source.execute("INSERT INTO shop.customers VALUES (9, 'Other', '556')");
        Await.until("9 is evicted after the takeover", cache::isEmpty);
      }
      CaptureStore store = standby.store();
      Await.until(
          "nothing is left",
          () -> store.status().patterns().isEmpty() && store.subscriptions().isEmpty());
    }
  }

  @Test
  void aBadMessageIsADeadLetterOnceAndTheOthersAreSentThoughTheProcessIsKilledOverIt(
      ServerPair servers) {
    Shop.create(servers);
    MySqlServer source = servers.source();
    source.execute("CREATE TABLE shop.outbox (id SERIAL, payload TEXT)");
    try (ChildJvm first = start("outbox", source)) {
      source.execute(
          "BEGIN",
          "INSERT INTO shop.outbox (payload) VALUES ('one'), ('bad'), ('two')",
          "DELETE FROM shop.outbox",
          "COMMIT");
      first.awaitLine("rejected");
      first.awaitLine("rejected");
      first.kill();
      assertThat(first.output()).containsOnlyOnce("sent orders one");
      try (ChildJvm next = ChildJvm.start(JobMain.class, "outbox", source.url())) {
        Await.until(
            next::output, () -> (first.output() + next.output()).contains("sent orders two"));
        assertThat(first.output() + next.output())
            .contains("sent dead java.lang.IllegalArgumentException: not JSON");
      }
    }
    try (CaptureStore store =
        CaptureStore.openExisting(source.url(CaptureStore.DEFAULT_DATABASE), "default")) {
      assertThat(store.skippedChanges())
          .singleElement()
          .extracting(SkippedChange::subscription)
          .isEqualTo("outbox");
    }
  }

  @Test
  @Tag("external")
  void amongManyTenantsANewOneStreamsWithinFiveSecondsOnNoMoreThreadsOrConnections(
      @TempDir Path folder) {
    try (MySqlServer source =
            MySqlServer.start(
                "--sync-binlog=0",
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-file-per-table=OFF");
        ChildJvm app =
            ChildJvm.start(
                folder.resolve("log"),
                List.of("-Xmx256m"),
                JobMain.class,
                "tenants",
                source.url())) {
      app.awaitLine("ready");
      join(app, source, "first");
      int threads = threads(app);
      createTenants(source, IntStream.range(0, TENANTS).mapToObj(String::valueOf).toList());
      IntStream.range(0, TENANTS).forEach(tenant -> app.awaitLine("got "));

      List<Duration> waits =
          Stream.of("x", "y", "z").map(name -> join(app, source, name)).sorted().toList();
      System.out.println(
          "A new tenant streamed after "
              + waits
              + ", on "
              + threads(app)
              + " threads, from "
              + threads);
      assertThat(waits.get(1)).isLessThan(Duration.ofSeconds(5));
      assertThat(threads(app)).isLessThanOrEqualTo(threads + 3);
      assertThat(source.query("SHOW GLOBAL STATUS LIKE 'Max_used_connections'").get(0).get(1))
          .asInt()
          .isLessThan(20);
    }
  }

  /** Returns the time from a tenant's creation until it has had a change after its load. */
  private static Duration join(ChildJvm app, MySqlServer source, String name) {
    long began = System.nanoTime();
    createTenants(source, List.of(name));
    app.awaitLine("got tenant_" + name + " [1]");
    source.execute("INSERT INTO tenant_" + name + ".orders VALUES (2)");
    app.awaitLine("got tenant_" + name + " [2]");
    return Duration.ofNanos(System.nanoTime() - began);
  }

  private static int threads(ChildJvm app) {
    app.send("");
    return Integer.parseInt(app.awaitLine("threads ").substring("threads ".length()));
  }

  private static ChildJvm start(String job, MySqlServer source) {
    ChildJvm child = ChildJvm.start(JobMain.class, job, source.url());
    Await.until(child::output, () -> child.output().contains("ready\n") || !child.isAlive());
    return child;
  }

  private static void createTenants(MySqlServer source, List<String> names) {
    source.execute(
        names.stream()
            .map(name -> "tenant_" + name)
            .flatMap(
                name ->
                    Stream.of(
                        "CREATE DATABASE " + name,
                        "CREATE TABLE " + name + ".orders (id INT PRIMARY KEY) SELECT 1 AS id"))
            .toArray(String[]::new));
  }
}
