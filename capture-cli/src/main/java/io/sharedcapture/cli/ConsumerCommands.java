package io.sharedcapture.cli;

import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Orders to a subscription's consumer. They wait in the store for whichever process runs it. */
final class ConsumerCommands {
  private ConsumerCommands() {}

  @Command(
      name = "resume",
      description = {
        "Have a stopped consumer try again.",
        "One that stopped at a schema change goes past it, so adapt the target first."
      })
  static final class Resume extends NamedAction {
    @Override
    String apply(CaptureStore store) {
      List<Long> ids = store.subscriptions(name).stream().map(Subscription::id).toList();
      boolean troubled =
          store.status().subscriptions().stream()
              .anyMatch(
                  status ->
                      ids.contains(status.subscription().id())
                          && status.consumerProblem().isPresent());
      store.resume(name);
      return troubled ? "will be tried again" : "has no stopped consumer, so nothing was changed";
    }
  }

  @Command(
      name = "rewind",
      description = {
        "Have a consumer read again what the log still keeps.",
        "Give either --since or --cursor."
      })
  static final class Rewind extends NamedAction {
    @Option(
        names = "--since",
        paramLabel = "TIME",
        description = "From this time: 2025-06-01T12:00:00Z, or 5m for that long ago.")
    @Nullable Instant since;

    @Option(
        names = "--cursor",
        paramLabel = "CURSOR",
        description = "From a cursor that tail gave.")
    @Nullable String cursor;

    @Override
    String apply(CaptureStore store) {
      if (since != null && cursor == null) {
        store.rewind(name, since);
        return "will be read again from " + since;
      } else if (cursor != null && since == null) {
        store.rewind(name, new Cursor(cursor));
        return "will be read again from the cursor";
      }
      throw UsageErrors.invalid("A rewind needs one place.", "Give either --since or --cursor.");
    }
  }

  @Command(
      name = "skip",
      description = {
        "Keep one change from a sink that can never take it.",
        "The skip is recorded, and status lists it."
      })
  static final class Skip extends NamedAction {
    @Parameters(
        index = "1",
        paramLabel = "VERSION",
        description = "The change's version, as tail prints it.")
    long version;

    @Option(
        names = "--note",
        required = true,
        paramLabel = "TEXT",
        description = "Why, for the record. Required.")
    String note = "";

    @Override
    String apply(CaptureStore store) {
      store.skip(name, version, note);
      return "will skip version " + version;
    }
  }
}
