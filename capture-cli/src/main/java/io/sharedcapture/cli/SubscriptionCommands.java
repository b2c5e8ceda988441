package io.sharedcapture.cli;

import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.TablePattern;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that change what is captured. */
final class SubscriptionCommands {
  private SubscriptionCommands() {}

  /** A command that saves a request, and waits for whichever process runs the reader. */
  abstract static class Request extends NamedAction {
    @Option(
        names = "--timeout",
        paramLabel = "DURATION",
        description = "How long to wait for the reader; the request stands after it. Default: 1m.")
    Duration timeout = Duration.ofMinutes(1);
  }

  @Command(
      name = "subscribe",
      description = {
        "Capture a table's existing rows and then its changes.",
        "The log keeps them until a consumer of that name has read them. Repeating it is harmless."
      })
  static final class Subscribe extends Request {
    @Parameters(
        index = "1",
        paramLabel = "DB.TABLE",
        description = "The source table, or a pattern such as 'shop.*'.")
    String table = "";

    @Mixin Exclusions exclusions = new Exclusions();

    @Option(
        names = "--columns",
        split = ",",
        paramLabel = "COLUMN",
        description = "Capture only these and the key.")
    List<String> columns = new ArrayList<>();

    @Mixin RequestOptions options = new RequestOptions();

    @Override
    String apply(CaptureStore store) {
      SubscriptionRequest request =
          options.request(name, exclusions.from(List.of(TablePattern.of(table))).get(0));
      if (!columns.isEmpty()) {
        request = request.withColumns(columns.toArray(String[]::new));
      }
      Subscription subscription = store.subscribe(List.of(request), timeout).get(0);
      return "is subscribed to "
          + request
              .pattern()
              .map(pattern -> pattern + ": " + StatusTable.states(store.subscriptions(name)))
              .orElse(request.table() + ", and " + Wording.of(subscription.state()));
    }
  }

  @Command(
      name = "unsubscribe",
      description = {
        "Stop capturing for a subscription.",
        "Its consumer reads what is left and ends. One that has not started is cancelled."
      })
  static final class Unsubscribe extends Request {
    @Override
    String apply(CaptureStore store) {
      return Wording.of(store.unsubscribe(name, timeout).state());
    }
  }

  @Command(
      name = "reload",
      description = {
        "Load a subscription's table again.",
        "This is the way past a gap or a drifted target. It returns once the load has begun."
      })
  static final class Reload extends Request {
    @Override
    String apply(CaptureStore store) {
      Subscription reloaded = store.reload(name, timeout);
      return reloaded.request().pattern().isPresent()
          ? "is reloading: " + StatusTable.states(store.subscriptions(name))
          : "is reloading";
    }
  }

  @Command(
      name = "drop",
      description = {
        "Remove a subscription with all that it has not read.",
        "It frees the subscription's room in the log, needs no reader, and leaves any target alone."
      })
  static final class Drop extends NamedAction {
    @Override
    String apply(CaptureStore store) {
      boolean existed = store.subscription(name).isPresent();
      store.drop(name);
      return existed ? "dropped" : "does not exist, so nothing was dropped";
    }
  }
}
