package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A mirror's one consumer, which runs while it has a table to write. */
final class MirrorConsumer implements AutoCloseable {
  private final Function<List<Subscription>, LogConsumer> start;
  private @Nullable LogConsumer running;

  MirrorConsumer(Function<List<Subscription>, LogConsumer> start) {
    this.start = start;
  }

  /** The first tables start together, so that no transaction among them is applied in halves. */
  void add(List<Subscription> subscriptions) {
    if (!subscriptions.isEmpty() && !joined(subscriptions)) {
      close();
      running = start.apply(subscriptions);
    }
  }

  @Override
  public void close() {
    if (running != null) {
      running.close();
    }
  }

  private boolean joined(List<Subscription> subscriptions) {
    if (running == null) {
      return false;
    }
    try {
      subscriptions.forEach(running::add);
      return true;
    } catch (CaptureException e) {
      if (e.reason() != Reason.CLOSED) {
        throw e;
      }
      return false; // It has ended, since all of its tables were unsubscribed.
    }
  }
}
