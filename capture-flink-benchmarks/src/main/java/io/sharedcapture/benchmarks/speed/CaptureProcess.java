package io.sharedcapture.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;

/**
 * The capture beside the jobs, with its defaults. It takes orders on its input, and repeats each
 * when done.
 */
public final class CaptureProcess {
  static final String START = "start";
  static final String SUBSCRIBE = "subscribe";
  static final String SUBSCRIBE_TO_CHANGES = "changes";

  private CaptureProcess() {}

  /** Takes the two URLs. */
  public static void main(String[] arguments) throws IOException {
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    CaptureStore store = CaptureStore.open(arguments[1], "bench");
    for (String order; (order = orders.readLine()) != null; System.out.println(order)) {
      if (order.equals(START)) {
        SharedCapture.builder().source(arguments[0]).store(store).start();
      } else {
        SubscriptionRequest request = Orders.requests(1).get(0);
        store.subscribe(
            List.of(order.equals(SUBSCRIBE) ? request : request.changesOnly()), Lab.PATIENCE);
        Figures.await(() -> store.subscriptions().get(0).state() == Subscription.State.STREAMING);
      }
    }
  }
}
