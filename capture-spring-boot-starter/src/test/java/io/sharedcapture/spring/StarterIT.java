package io.sharedcapture.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.CaptureMetrics;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.DeadLetters;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.MapPropertySource;
import org.springframework.scheduling.annotation.Async;

@ExtendWith(TestServers.class)
class StarterIT {
  private final ServerPair servers;
  private final String db;
  private final Map<String, Object> properties = new HashMap<>();
  private final Seen seen = new Seen();

  static final class Seen {
    final List<String> lines = new CopyOnWriteArrayList<>();
    volatile boolean fails;

    void add(String who, Change change) {
      lines.add(who + " " + change.kind() + " " + change.row().toMap());
    }

    void await(String... wanted) {
      Await.until(lines::toString, () -> lines.containsAll(List.of(wanted)));
    }
  }

  static class Orders {
    private final Seen seen;

    Orders(Seen seen) {
      this.seen = seen;
    }

    @OnChange("orders")
    void each(Change change) throws IOException {
      if (seen.fails) {
        throw new IOException("down");
      }
      seen.add("each", change);
    }
  }

  static class Others {
    private final Seen seen;

    Others(Seen seen) {
      this.seen = seen;
    }

    @OnChange(
        value = "${table}",
        name = "notes",
        columns = "note",
        changesOnly = true,
        acceptUnloggedCascades = true)
    void all(Batch batch) {
      batch.changes().forEach(change -> seen.add("batch", change));
    }

    @OnChange(value = "ord*", deadLetters = "letters")
    void refuse(Change change) {
      throw new IllegalArgumentException("bad " + change.kind());
    }

    @Bean
    DeadLetters letters() {
      return DeadLetters.to((change, error) -> seen.lines.add(error.getMessage())).afterAttempts(1);
    }

    @Bean
    @OnChange(value = "orders", name = "events")
    Sink events() {
      return new Sink() {
        @Override
        public void write(Batch batch) {}

        @Override
        public void onEvent(TableEvent event) {
          seen.lines.add(event.getClass().getSimpleName());
        }
      };
    }
  }

  StarterIT(ServerPair servers) {
    this.servers = servers;
    db = servers.source().createDatabase("boot");
    sql(
        "CREATE TABLE orders (id INT PRIMARY KEY, note CHAR(1), n INT)",
        "INSERT INTO orders VALUES (1, 'a', 0)");
    properties.put("spring.application.name", db);
    properties.put("spring.datasource.url", servers.source().url(db));
  }

  @Test
  void methodsAndSinksGetWhatTheyAskForAndAreCalledThroughTheirProxies() {
    properties.put("table", db + ".orders");
    ProxyFactory proxy = new ProxyFactory(new Orders(seen));
    proxy.addAdvice(
        (MethodInterceptor)
            call -> {
              seen.lines.add("advised " + call.getMethod().getName());
              return call.proceed();
            });
    try (var context =
        start(
            beans -> {
              beans.register(Others.class);
              beans.getBeanFactory().registerSingleton("orders", proxy.getProxy());
            })) {
      seen.await("each LOAD {id=1, note=a, n=0}", "advised each", "bad LOAD", "LoadEnded");
      sql("INSERT INTO orders VALUES (2, 'b', 0)");

      seen.await("each INSERT {id=2, note=b, n=0}", "batch INSERT {id=2, note=b}");
      assertThat(seen.lines).noneMatch(line -> line.startsWith("batch LOAD"));
      CaptureStore store = context.getBean(SharedCapture.class).store();
      assertThat(store.captureName()).isEqualTo(db);
      assertThat(store.subscriptions())
          .filteredOn(each -> each.request().acceptsUnloggedCascades())
          .extracting(each -> each.name())
          .containsExactly("notes");
    }
  }

  @Test
  void healthIsDownWhileAMethodFailsAndAnOrderlyShutdownRepeatsNothing() {
    SimpleMeterRegistry meters = new SimpleMeterRegistry();
    seen.fails = true;
    try (var context = start(beans -> beans.register(Orders.class))) {
      context.getBean(CaptureMetrics.class).bindTo(meters);
      HealthIndicator indicator = context.getBean(HealthIndicator.class);
      Await.until("it is down", () -> indicator.health().getStatus().getCode().equals("DOWN"));
      assertThat(indicator.health().getDetails().get("problems"))
          .asString()
          .contains(db + ".orders", "IOException");
      assertThat(meters.get("shared.capture.subscriptions").gauge().value()).isEqualTo(1);

      seen.fails = false;
      Await.until("it is up", () -> indicator.health().getStatus().getCode().equals("UP"));
      context.stop();
      sql("UPDATE orders SET n = 1");
      context.start();
      Await.until(seen.lines::toString, () -> seen.lines.size() >= 2);
    }
    sql("DELETE FROM orders");
    try (var unused = start(beans -> beans.register(Orders.class))) {
      seen.await("each DELETE {id=1, note=a, n=1}");
    }
    assertThat(seen.lines).hasSize(3);
  }

  @Test
  void thePoolsServerAndAccountAreUsedAndTheLogCanBeElsewhere() {
    String store = servers.state().createDatabase("log");
    servers
        .source()
        .execute("CREATE USER " + db + " IDENTIFIED BY 'p&w'", "GRANT ALL ON *.* TO " + db);
    properties.remove("spring.datasource.url");
    properties.put("sharedcapture.store.url", servers.state().url(store));
    properties.put("sharedcapture.log-budget", "64MB");
    properties.put("sharedcapture.name", "billing");
    List<CaptureBuilder> customized = new ArrayList<>();
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(servers.source().url(db).replace("?user=root", ""));
      pool.setUsername(db);
      pool.setPassword("p&w");
      try (var context =
          start(
              beans -> {
                beans.register(Orders.class);
                beans.registerBean(DataSource.class, () -> pool);
                beans.registerBean(CaptureBuilderCustomizer.class, () -> customized::add);
              })) {
        seen.await("each LOAD {id=1, note=a, n=0}");
        assertThat(context.getBean(SharedCapture.class).readerStatus().budgetBytes())
            .isEqualTo(64 << 20);
      }
    }
    assertThat(customized).hasSize(1);
    assertThat(CaptureStore.captureNames(servers.state().url(store))).containsExactly("billing");
  }

  static class Twice {
    @OnChange("orders")
    void one(Change change) {}

    @OnChange("orders")
    void other(Change change) {}
  }

  static class TakesText {
    @OnChange("orders")
    void take(String text) {}
  }

  static class Later {
    @Async
    @OnChange("orders")
    void take(Change change) {}
  }

  @OnChange("orders")
  static class NoSink {}

  static class Missing {
    @OnChange("nothing")
    void take(Change change) {}
  }

  @Test
  void aMistakeEndsTheStartWithItsPlaceAndLeavesNoReader() {
    Map.of(
            Twice.class, "Give each a name of its own",
            TakesText.class, "TakesText.take needs a method that takes one Change",
            Later.class, "not @Async",
            NoSink.class, "needs a Sink or a JdbcSink",
            Missing.class, "TABLE_NOT_FOUND")
        .forEach(
            (type, words) ->
                assertThatThrownBy(() -> start(beans -> beans.register(type)))
                    .hasStackTraceContaining(words));

    try (CaptureStore store =
        CaptureStore.openExisting(servers.source().url(CaptureStore.DEFAULT_DATABASE), db)) {
      assertThat(store.status().readerRunning()).isFalse();
    }
  }

  @Test
  void anotherMakeOfDatabaseOrAMisspeltPropertyIsRefusedUnlessTheStarterIsOff() {
    properties.put("spring.datasource.url", "jdbc:h2:mem:shop");
    assertThatThrownBy(() -> start(beans -> {}))
        .hasStackTraceContaining("sharedcapture.enabled=false");
    properties.put("sharedcapture.budget", "1GB");
    assertThatThrownBy(() -> start(beans -> {})).hasStackTraceContaining("sharedcapture.budget");

    properties.put("sharedcapture.enabled", "false");
    try (var context = start(beans -> beans.register(Orders.class))) {
      assertThat(context.getBeanNamesForType(SharedCapture.class)).isEmpty();
    }
  }

  @Test
  void anAccountForAStoreWithoutAUrlIsRefusedRatherThanIgnored() {
    properties.remove("sharedcapture.store.url");
    properties.put("sharedcapture.store.username", "keeper");

    assertThatThrownBy(() -> start(beans -> {})).hasStackTraceContaining("an account but no url");
  }

  private AnnotationConfigApplicationContext start(
      Consumer<AnnotationConfigApplicationContext> beans) {
    var context = new AnnotationConfigApplicationContext();
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(new MapPropertySource("test", properties));
    context.registerBean(Seen.class, () -> seen);
    beans.accept(context);
    context.register(SharedCaptureAutoConfiguration.class);
    context.refresh();
    return context;
  }

  private void sql(String... statements) {
    servers
        .source()
        .execute(
            Stream.concat(Stream.of("USE " + db), Stream.of(statements)).toArray(String[]::new));
  }
}
