package io.sharedcapture.benchmarks.soak;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.ServerPair;
import java.time.Duration;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/**
 * The processes under test: a reader and a consumer in child JVMs that are killed, and one of each
 * in this JVM, which lives through everything and so would show a leak.
 */
final class Cast implements AutoCloseable {
  private final ServerPair servers;
  private final CaptureStore store;
  private final HikariDataSource target;
  private final Map<String, Integer> strikes = new TreeMap<>();
  private SharedCapture capture;
  private LogConsumer consumer;
  private ChildJvm otherReader;
  private ChildJvm otherConsumer;

  Cast(ServerPair servers, CaptureStore store) {
    this.servers = servers;
    this.store = store;
    target = Roles.pool(servers.state().url("target"));
    capture = Roles.reader(store, servers.source().url());
    Roles.TABLES.forEach(table -> capture.subscribe(table, "soak." + table));
    consumer = Roles.consumer(store, target);
    otherReader = child(servers, "reader", servers.source().url());
    otherConsumer = child(servers, "consumer", servers.state().url("target"));
  }

  SharedCapture capture() {
    return capture;
  }

  LogConsumer consumer() {
    return consumer;
  }

  HikariDataSource target() {
    return target;
  }

  Map<String, Integer> strikes() {
    return strikes;
  }

  /** Ends whichever reader or consumer is at work, or kills a server. */
  void strike(Random random) {
    String what =
        switch (random.nextInt(8)) {
          case 0, 1, 2 -> strikeReader();
          case 3, 4, 5 -> strikeConsumer();
          case 6 -> {
            servers.source().restart();
            yield "source killed";
          }
          default -> {
            servers.state().restart();
            yield "store and target killed";
          }
        };
    strikes.merge(what, 1, Integer::sum);
  }

  /** Leaves the work to this JVM. */
  void dismissChildren() {
    otherReader.close();
    otherConsumer.close();
  }

  @Override
  public void close() {
    dismissChildren();
    consumer.close();
    capture.close();
    target.close();
  }

  private String strikeReader() {
    if (capture.readerStatus().health() == ReaderStatus.Health.READING) {
      capture.close();
      capture = Roles.reader(store, servers.source().url());
      return "reader closed";
    }
    otherReader.close();
    otherReader = child(servers, "reader", servers.source().url());
    return "reader killed";
  }

  private String strikeConsumer() {
    if (consumer.status().get(0).state() != ConsumerStatus.State.STANDBY) {
      consumer.close();
      LockSupport.parkNanos(Duration.ofSeconds(1).toNanos()); // The standby's turn to take over.
      consumer = Roles.consumer(store, target);
      return "consumer closed";
    }
    otherConsumer.close();
    otherConsumer = child(servers, "consumer", servers.state().url("target"));
    return "consumer killed";
  }

  private static ChildJvm child(ServerPair servers, String role, String url) {
    ChildJvm child = ChildJvm.start(Roles.class, role, servers.state().url("state"), url);
    child.awaitLine("running");
    return child;
  }
}
