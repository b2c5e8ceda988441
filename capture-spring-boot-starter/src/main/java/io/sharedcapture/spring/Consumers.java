package io.sharedcapture.spring;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.context.SmartLifecycle;

/**
 * One consumer for each {@link OnChange}. They start once every bean is made, so after the schema's
 * migrations, and stop before any is destroyed.
 */
final class Consumers implements SmartLifecycle {
  /** Before the web server takes its first request, and after it has answered its last. */
  private static final int PHASE = DEFAULT_PHASE - 4096;

  private final SharedCapture capture;
  private final Endpoints endpoints;
  private final List<LogConsumer> consumers = new CopyOnWriteArrayList<>();
  private volatile boolean running;

  Consumers(SharedCapture capture, Endpoints endpoints) {
    this.capture = capture;
    this.endpoints = endpoints;
  }

  @Override
  public void start() {
    List<Endpoints.Endpoint> all = endpoints.find();
    List<Subscription> subscriptions =
        capture.subscribe(all.stream().map(Endpoints.Endpoint::request).toList());
    try {
      for (int i = 0; i < all.size(); i++) {
        consumers.add(
            all.get(i).start().apply(CapturedLogSource.of(capture.store(), subscriptions.get(i))));
      }
      running = true;
    } catch (RuntimeException e) {
      stop();
      throw e;
    }
  }

  /** Each finishes the call that it is in, and saves its cursor. */
  @Override
  public void stop() {
    running = false;
    consumers.forEach(LogConsumer::close);
    consumers.clear();
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  @Override
  public int getPhase() {
    return PHASE;
  }

  /** Asks no server. */
  Report report() {
    return new Report(
        capture.readerStatus(),
        consumers.stream().flatMap(consumer -> consumer.status().stream()).toList());
  }
}
