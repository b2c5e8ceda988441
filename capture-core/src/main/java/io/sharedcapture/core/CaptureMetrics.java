package io.sharedcapture.core;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * Publishes a capture's status as Micrometer meters named {@code shared.capture.*}. Micrometer is
 * an optional dependency, which only this class needs. The store is asked at most once a second.
 */
public final class CaptureMetrics implements MeterBinder {
  private static final String PREFIX = "shared.capture.";
  private static final Duration FRESH_FOR = Duration.ofSeconds(1);

  private final SharedCapture capture;
  private final CaptureStore store;
  private final Tags tags;
  private Map<String, SubscriptionStatus> subscriptions = Map.of();
  private long staleAt = System.nanoTime();

  /** Makes the meters of a capture's reader in this process, and of its store. */
  public CaptureMetrics(SharedCapture capture) {
    this.capture = capture;
    this.store = capture.store();
    this.tags = Tags.of("capture", store.captureName());
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    for (ReaderStatus.Health health : ReaderStatus.Health.values()) {
      reader(
          registry,
          "reader.health",
          tags.and("health", health.name()),
          status -> status.health() == health ? 1 : 0);
    }
    reader(registry, "reader.lag.seconds", tags, status -> status.lag().toMillis() / 1000.0);
    reader(registry, "reader.lag.changes", tags, status -> (double) status.lagChanges());
    reader(registry, "reader.warnings", tags, status -> status.warnings().size());
    reader(registry, "log.bytes", tags, status -> (double) status.logBytes());
    reader(registry, "log.budget.bytes", tags, status -> (double) status.budgetBytes());
    FunctionCounter.builder(
            PREFIX + "reader.changes",
            capture,
            each -> (double) each.readerStatus().storedChanges())
        .tags(tags)
        .register(registry);

    Map<MultiGauge, ToDoubleFunction<SubscriptionStatus>> each =
        Map.of(
            perSubscription(registry, "lag.changes"), status -> (double) status.lagChanges(),
            perSubscription(registry, "lag.seconds"), status -> status.lag().toMillis() / 1000.0,
            perSubscription(registry, "held.bytes"), status -> (double) status.heldBytes(),
            perSubscription(registry, "parked"), status -> status.parked().isPresent() ? 1 : 0,
            perSubscription(registry, "binlog.left.seconds"), CaptureMetrics::secondsUntilPurge,
            perSubscription(registry, "problem"), status -> status.problem().isPresent() ? 1 : 0);
    // Reading the count is what adds and removes the meters of subscriptions that come and go.
    Gauge.builder(PREFIX + "subscriptions", () -> list(each)).tags(tags).register(registry);
    list(each);
  }

  private void reader(
      MeterRegistry registry, String name, Tags meterTags, ToDoubleFunction<ReaderStatus> value) {
    Gauge.builder(PREFIX + name, () -> value.applyAsDouble(capture.readerStatus()))
        .tags(meterTags)
        .register(registry);
  }

  private static double secondsUntilPurge(SubscriptionStatus status) {
    return status
        .parked()
        .flatMap(SubscriptionStatus.Parked::binlogExpires)
        .map(expiry -> (double) Math.max(0, Duration.between(Instant.now(), expiry).toSeconds()))
        .orElse(Double.NaN);
  }

  private MultiGauge perSubscription(MeterRegistry registry, String name) {
    return MultiGauge.builder(PREFIX + "subscription." + name).tags(tags).register(registry);
  }

  private int list(Map<MultiGauge, ToDoubleFunction<SubscriptionStatus>> gauges) {
    Map<String, SubscriptionStatus> now = subscriptions();
    gauges.forEach(
        (gauge, value) ->
            gauge.register(
                now.keySet().stream()
                    .map(
                        name ->
                            MultiGauge.Row.of(
                                Tags.of("subscription", name), () -> valueOf(name, value)))
                    .toList()));
    return now.size();
  }

  private double valueOf(String name, ToDoubleFunction<SubscriptionStatus> value) {
    SubscriptionStatus status = subscriptions().get(name);
    return status == null ? Double.NaN : value.applyAsDouble(status);
  }

  private synchronized Map<String, SubscriptionStatus> subscriptions() {
    if (System.nanoTime() - staleAt >= 0) {
      Map<String, SubscriptionStatus> fresh = new HashMap<>();
      try {
        store
            .status()
            .subscriptions()
            .forEach(status -> fresh.put(status.subscription().name(), status));
      } catch (CaptureException storeIsDown) {
        fresh.clear(); // No value is better than an old one; the reader's health says why.
      }
      subscriptions = fresh;
      staleAt = System.nanoTime() + FRESH_FOR.toNanos();
    }
    return subscriptions;
  }
}
