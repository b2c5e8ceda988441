package io.sharedcapture.cli;

import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.StoreStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Show the reader, the log, and each subscription with its consumer.")
final class StatusCommand implements Action {
  private static final Duration DEFAULT_MAX_LAG = Duration.ofMinutes(5);

  @Parameters(
      paramLabel = "FILTER",
      description =
          "Show only subscriptions of this name, or whose tables match it, such as 'shop.*'.")
  List<String> wanted = new ArrayList<>();

  @Mixin StateOptions state = new StateOptions();

  @Option(names = "--json", description = "Print one JSON object instead of a table.")
  boolean json;

  @Option(
      names = "--check",
      description =
          "For a monitor: print only what is wrong, and exit with 1 if no reader runs, the reader or"
              + " a subscription has a problem, or a lag is over --max-lag.")
  boolean check;

  @Option(
      names = "--max-lag",
      paramLabel = "DURATION",
      description = "The most lag that passes the check, which it implies. Default: 5m.")
  @Nullable Duration maxLag;

  @Override
  public ExitCode run(Console console) {
    try (CaptureStore store = state.openToRead(console)) {
      StatusFilter filter = new StatusFilter(wanted);
      StoreStatus status = filter.narrow(store.status());
      List<SkippedChange> skipped = filter.narrow(store.skippedChanges(), status);
      boolean checks = check || maxLag != null;
      List<String> alarms = Alarms.of(status, maxLag == null ? DEFAULT_MAX_LAG : maxLag);
      if (json) {
        new JsonLines(console.out())
            .write(new StatusJson(store.captureName(), status, skipped, alarms));
        console.out().flush();
      } else if (checks) {
        console.say(alarms.isEmpty() ? "ok" : String.join("\n", alarms));
      } else {
        // In one piece, so that a reader such as head has it all before it closes the pipe.
        console.say(String.join("\n", lines(store.captureName(), status, skipped)));
      }
      return checks && !alarms.isEmpty() ? ExitCode.FOUND : ExitCode.OK;
    }
  }

  private List<String> lines(String capture, StoreStatus status, List<SkippedChange> skipped) {
    List<String> lines = new ArrayList<>();
    lines.add("capture  " + capture);
    lines.add(
        "reader   "
            + (status.readerRunning() ? "running" : "not running")
            + status.resumePoint().map(place -> ", stored up to " + place).orElse(""));
    status.readerProblem().ifPresent(problem -> lines.add("problem  " + Wording.of(problem)));
    lines.add(
        "log      "
            + Wording.bytes(status.logBytes())
            + " of "
            + Wording.bytes(status.budgetBytes()));
    lines.add("");
    StatusTable table = new StatusTable(status, !wanted.isEmpty());
    lines.addAll(table.rows());
    List<String> notes = new ArrayList<>(table.notes());
    for (SkippedChange skip : skipped) {
      notes.add(
          "%s: skipped at version %s, on %s: %s"
              .formatted(skip.subscription(), skip.version(), skip.time(), skip.note()));
    }
    if (!notes.isEmpty()) {
      lines.add("");
      lines.addAll(notes);
    }
    return lines;
  }
}
