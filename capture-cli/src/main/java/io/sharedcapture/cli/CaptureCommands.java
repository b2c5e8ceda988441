package io.sharedcapture.cli;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.SubscriptionStatus;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands on a store's captures as wholes. */
final class CaptureCommands {
  private CaptureCommands() {}

  @Command(name = "captures", description = "List the captures in a store.")
  static final class Captures implements Action {
    @Mixin StateOptions state = new StateOptions();

    @Override
    public ExitCode run(Console console) {
      List<String> names = state.ask(console, store -> CaptureStore.captureNames(store.text()));
      if (names.isEmpty()) {
        console.note("The database " + state.url(console).database() + " has no captures.");
      }
      for (String name : names) {
        try (CaptureStore store = CaptureStore.openExisting(state.url(console).text(), name)) {
          console.say(summary(store));
        }
      }
      return ExitCode.OK;
    }
  }

  @Command(
      name = "remove",
      description = {
        "Remove a capture for good, with all that its consumers have not read.",
        "It clears the store, the source and, given a target, the ledger there. It never touches a"
            + " copy's rows. It asks first, and refuses while a reader or a consumer is live."
      })
  static final class Remove implements Action {
    @Mixin StateOptions state = new StateOptions();
    @Mixin TargetOptions target = new TargetOptions();

    @Option(
        names = "--control-table",
        paramLabel = "DB.TABLE",
        description = "The capture's control table, if it was given one.")
    @Nullable TableName controlTable;

    @Option(names = "--yes", description = "Do not ask.")
    boolean yes;

    @Override
    public ExitCode run(Console console) {
      CaptureBuilder builder =
          state.source.isNamed(console) ? state.source.builder(console) : SharedCapture.builder();
      if (controlTable != null) {
        builder.controlTable(controlTable.quoted());
      }
      DataSource[] targets =
          target.isNamed(console)
              ? new DataSource[] {target.server(console).existing()}
              : new DataSource[0];
      try (CaptureStore store = state.open(console)) {
        if (!yes) {
          confirm(store, console);
        }
        List<String> left = builder.store(store).remove(targets);
        console.say("Capture " + store.captureName() + " is removed.");
        left.forEach(what -> console.say("left: " + what));
        return ExitCode.OK;
      }
    }

    private void confirm(CaptureStore store, Console console) {
      console.note(summary(store));
      String ledger =
          target.isNamed(console)
              ? ", and its cursors in the target's database " + target.server(console).database()
              : "";
      if (!console.ask("Remove this capture for good" + ledger + "? [y/N]").matches("(?i)y|yes")) {
        throw new CaptureException(
            Reason.CANCELLED, "Nothing was removed.", "Answer yes, or give --yes.");
      }
    }
  }

  /** A damaged capture is listed, and can be removed, like any other. */
  private static String summary(CaptureStore store) {
    try {
      StoreStatus status = store.status();
      return "%s: reader %s, %s, %d with a consumer, %s of log"
          .formatted(
              store.captureName(),
              status.readerRunning() ? "running" : "not running",
              Wording.count(status.subscriptions().size(), "subscription"),
              status.subscriptions().stream().filter(SubscriptionStatus::hasConsumer).count(),
              Wording.bytes(status.logBytes()));
    } catch (CaptureException e) {
      if (e.reason() != Reason.STORE_DAMAGED) {
        throw e;
      }
      return store.captureName() + ": " + Wording.of(e.problem());
    }
  }
}
