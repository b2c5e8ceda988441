package io.sharedcapture.examples.demo;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.compare.Comparison;
import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.Verification;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the demo does, step by step, while the shop is written without a break. */
final class Story implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final List<String> FIRST =
      List.of("customers", "orders", "items", "payments", "stock");
  private static final List<String> LATER = List.of("shipments", "invoices");
  private static final String STALLED = "payments";
  private static final String UNSUBSCRIBED = "stock";
  private static final String LARGE = "invoices";
  private static final int LARGE_ROWS = 50_000;

  /** The source's transactions that each step lets pass. */
  private static final int A_WHILE = 300;

  private final ServerPair servers;
  private final Narrator narrator;
  private final Shop shop;
  private final String copies;
  private final HikariDataSource target = new HikariDataSource();
  private final CaptureStore store;
  private final WatchedSink mainSink;
  private final WatchedSink slowSink;
  private @Nullable Running running;

  /** A reader, the consumer of most tables, and the consumer that will stall. */
  private record Running(SharedCapture capture, LogConsumer main, LogConsumer slow) {
    void awaitCaughtUp(Duration timeout) {
      capture.awaitCaughtUp(timeout);
      main.awaitCaughtUp(timeout);
      slow.awaitCaughtUp(timeout);
    }

    void close() {
      main.close();
      slow.close();
      capture.close();
    }
  }

  Story(ServerPair servers, Narrator narrator) {
    this.servers = servers;
    this.narrator = narrator;
    shop = new Shop(servers.source());
    copies = servers.state().createDatabase("copies");
    target.setDataSource(servers.state().dataSource(copies));
    target.setMaximumPoolSize(4);
    store = CaptureStore.open(servers.state().url(servers.state().createDatabase("store")), "demo");
    mainSink = new WatchedSink(MySqlTableSink.into(target));
    slowSink = new WatchedSink(MySqlTableSink.into(target));
  }

  void play() {
    captureFiveTables();
    subscribeTwoMore();
    stallOneConsumer();
    unsubscribeOneTable();
    restart();
    shop.stopWriting();
    running().awaitCaughtUp(PATIENCE);
    narrator.say(
        "Stopped the writes after %,d transactions. Comparing by checksums on both servers:",
        shop.transactions());
  }

  /** Compares every copy with its source, and verifies the log. */
  boolean copiesAgree() {
    TableComparer comparer =
        TableComparer.between(servers.source().url(), servers.state().url())
            .withCatchUp(running()::awaitCaughtUp);
    boolean agree = true;
    for (String table : Stream.concat(FIRST.stream(), LATER.stream()).toList()) {
      boolean ended = table.equals(UNSUBSCRIBED);
      Comparison result =
          comparer.compare(shop.name(ended ? table + "_at_stop" : table), copyOf(table));
      agree &= result.verdict() == Comparison.Verdict.EQUAL;
      narrator.say(
          "  %-9s %,7d rows in the source, %,7d in the target: %s%s",
          table,
          result.sourceRows(),
          result.targetRows(),
          result.verdict().name().toLowerCase(Locale.ROOT),
          ended ? ", as of its unsubscribing" : "");
    }
    Verification log = store.verify(JdbcSink.cursorsIn(target, store));
    narrator.say(
        "Verified the log: %,d frames, %,d changes and loaded rows, %d damaged.",
        log.frames(), log.changes(), log.damage().size());
    agree &= log.isSound();
    narrator.say(agree ? "Source and target agree." : "Source and target DO NOT agree.");
    return agree;
  }

  /** Returns the full name of a table's copy. */
  String copyOf(String table) {
    return copies + "." + table;
  }

  private void captureFiveTables() {
    FIRST.forEach(table -> shop.create(table, 1000));
    shop.create(LATER.get(0), 0);
    shop.create(LARGE, LARGE_ROWS);
    shop.startWriting();
    SharedCapture capture = startReader();
    consume(capture, capture.subscribe(requests(FIRST)));
    awaitStreaming();
    narrator.say("Subscribed to %s.", String.join(", ", FIRST));
    long began = System.nanoTime();
    long before = shop.transactions();
    shop.awaitMore(A_WHILE);
    long rate = (shop.transactions() - before) * 1000 / Narrator.millisSince(began);
    running().awaitCaughtUp(PATIENCE);
    narrator.say(
        "At %,d transactions a second, two consumers have applied %,d rows and %,d changes.",
        rate,
        mainSink.loadedRows() + slowSink.loadedRows(),
        mainSink.changes() + slowSink.changes());
  }

  private void subscribeTwoMore() {
    String connection = binlogConnection();
    long rows = mainSink.loadedRows();
    long overlapping = mainSink.changesDuringLoad(LARGE);
    long began = System.nanoTime();
    running().capture().subscribe(requests(LATER)).forEach(running().main()::add);
    narrator.say(
        "Subscribed to %s in %,d ms.", String.join(" and ", LATER), Narrator.millisSince(began));
    awaitStreaming();
    narrator.say(
        "Loaded %,d more rows in %,d ms, while %,d changes were made to %s.",
        mainSink.loadedRows() - rows,
        Narrator.millisSince(began),
        mainSink.changesDuringLoad(LARGE) - overlapping,
        LARGE);
    narrator.say(
        "The reader's binlog connection was number %s before, and is number %s now.",
        connection, binlogConnection());
  }

  private void stallOneConsumer() {
    slowSink.stall();
    Await.until("the consumer has stalled", slowSink::isStalled);
    long before = mainSink.changes();
    shop.awaitMore(A_WHILE);
    running().capture().awaitCaughtUp(PATIENCE);
    running().main().awaitCaughtUp(PATIENCE);
    long behind =
        store.status().subscriptions().stream()
            .filter(status -> status.subscription().name().equals(STALLED))
            .mapToLong(SubscriptionStatus::lagChanges)
            .sum();
    narrator.say(
        "Stalled the consumer of %s: it fell %,d changes behind while the other applied %,d.",
        STALLED, behind, mainSink.changes() - before);
    long began = System.nanoTime();
    slowSink.goOn();
    running().slow().awaitCaughtUp(PATIENCE);
    narrator.say("Let it go on: it caught up in %,d ms.", Narrator.millisSince(began));
  }

  private void unsubscribeOneTable() {
    // A copy of the table at its stop boundary is what its target has to equal in the end.
    shop.whileLeavingAlone(
        UNSUBSCRIBED,
        () -> {
          shop.copy(UNSUBSCRIBED, UNSUBSCRIBED + "_at_stop");
          running().capture().unsubscribe(UNSUBSCRIBED);
        });
    Await.until("it has drained", () -> count(ConsumerStatus.State.ENDED) == 1);
    narrator.say(
        "Unsubscribed %s, which is still being written. %d tables stream on.",
        UNSUBSCRIBED, count(ConsumerStatus.State.STREAMING));
  }

  private void restart() {
    running().close();
    long before = shop.transactions();
    shop.awaitMore(A_WHILE);
    long missed = shop.transactions() - before;
    narrator.say("Closed the reader and both consumers. The source committed %,d more.", missed);
    long began = System.nanoTime();
    consume(
        startReader(),
        store.subscriptions().stream()
            .filter(subscription -> subscription.stop().isEmpty())
            .toList());
    running().awaitCaughtUp(PATIENCE);
    narrator.say("Restarted them: caught up in %,d ms.", Narrator.millisSince(began));
  }

  private SharedCapture startReader() {
    return SharedCapture.builder().source(servers.source().url()).store(store).start();
  }

  private void consume(SharedCapture capture, List<Subscription> subscriptions) {
    List<Subscription> others =
        subscriptions.stream().filter(each -> !each.name().equals(STALLED)).toList();
    running =
        new Running(
            capture,
            CapturedLogSource.of(store, others).consume(mainSink),
            CapturedLogSource.named(store, STALLED).consume(slowSink));
  }

  private List<SubscriptionRequest> requests(List<String> tables) {
    return tables.stream().map(table -> SubscriptionRequest.of(table, shop.name(table))).toList();
  }

  private void awaitStreaming() {
    int all = store.subscriptions().size();
    Await.until("every table is loaded", () -> count(ConsumerStatus.State.STREAMING) == all);
  }

  private long count(ConsumerStatus.State state) {
    List<ConsumerStatus> statuses = new ArrayList<>(running().main().status());
    statuses.addAll(running().slow().status());
    for (ConsumerStatus status : statuses) {
      if (status.state() == ConsumerStatus.State.STOPPED) {
        throw new CaptureException(status.problem().orElseThrow(), null);
      }
    }
    return statuses.stream().filter(status -> status.state() == state).count();
  }

  private String binlogConnection() {
    return servers
        .source()
        .value("SELECT MAX(id) FROM performance_schema.processlist WHERE command LIKE 'Binlog%'");
  }

  private Running running() {
    return requireNonNull(running);
  }

  @Override
  public void close() {
    try (store;
        target) {
      slowSink.goOn();
      if (running != null) {
        running.close();
      }
      shop.stopWriting();
    }
  }
}
