package io.sharedcapture.examples;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.PostgresTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ChangeHandler;
import io.sharedcapture.source.DeadLetters;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.LogListener;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** The guide's recipes for many tables, a cache and an outbox. */
final class EverydayJobs {
  private EverydayJobs() {}

  /** Where an outbox's messages go. */
  interface Broker {
    void send(String topic, String id, @Nullable String payload) throws Exception;
  }

  static LogConsumer tenants(SharedCapture capture, BiConsumer<String, Change> audit) {
    Subscription tenants =
        capture.subscribe(
            SubscriptionRequest.of("tenants", "tenant_*.orders").excluding("tenant_test.*"));
    return CapturedLogSource.of(capture.store(), tenants)
        .consumeEach(change -> audit.accept(change.table().database(), change));
  }

  static LogConsumer tenantsInOneTable(SharedCapture capture, DataSource reports) {
    Subscription orders = capture.subscribe("all-orders", "tenant_*.orders");
    return CapturedLogSource.of(capture.store(), orders)
        .consume(PostgresTableSink.into(reports).merging("tenant").followingSchema());
  }

  static LogListener cache(SharedCapture capture, Map<List<Object>, ?> cache) {
    ChangeHandler evict =
        change -> {
          cache.remove(change.key());
          if (change.before() != null) {
            cache.remove(change.before().key());
          }
        };
    return CapturedLogSource.listen(capture.store(), "shop.customers", evict, cache::clear);
  }

  static LogConsumer outbox(SharedCapture capture, Broker broker) {
    Subscription outbox =
        capture.subscribe(SubscriptionRequest.of("outbox", "shop.outbox").changesOnly());
    return CapturedLogSource.of(capture.store(), outbox)
        .withDeadLetters(
            DeadLetters.to((change, error) -> broker.send("dead", change.id(), error.toString())))
        .consumeEach(
            change -> {
              if (change.kind() == ChangeKind.INSERT) {
                broker.send("orders", change.id(), change.row().getString("payload"));
              }
            });
  }
}
