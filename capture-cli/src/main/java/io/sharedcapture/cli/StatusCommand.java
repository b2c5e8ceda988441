package io.sharedcapture.cli;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Show the reader, the log, and each subscription with its consumer.")
final class StatusCommand implements Action {
  private static final Duration DEFAULT_MAX_LAG = Duration.ofMinutes(5);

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
    try (CaptureStore store = state.open(console)) {
      StoreStatus status = store.status();
      List<SkippedChange> skipped = store.skippedChanges();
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

  private static List<String> lines(
      String capture, StoreStatus status, List<SkippedChange> skipped) {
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
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("SUBSCRIPTION", "TABLE", "STATE", "CONSUMER", "BEHIND", "LAG", "HELD"));
    status.subscriptions().forEach(each -> rows.add(row(each)));
    aligned(rows).forEach(lines::add);
    List<String> notes = new ArrayList<>();
    for (SubscriptionStatus each : status.subscriptions()) {
      String name = each.subscription().name();
      each.load().ifPresent(load -> notes.add(name + ": loaded " + Wording.of(load)));
      each.problem().ifPresent(problem -> notes.add(name + ": " + Wording.of(problem)));
    }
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

  private static List<String> row(SubscriptionStatus status) {
    Subscription.State state = status.subscription().state();
    String consumer =
        status
            .consumerProblem()
            .map(problem -> ExitCode.mayPass(problem.reason()) ? "failing" : "stopped")
            .orElse("running");
    return List.of(
        status.subscription().name(),
        status.subscription().table().toString(),
        state == Subscription.State.SUSPENDED ? "stopped" : Wording.of(state),
        status.hasConsumer() ? consumer : "none",
        String.valueOf(status.lagChanges()),
        Times.brief(status.lag()),
        Wording.bytes(status.heldBytes()));
  }

  private static Stream<String> aligned(List<List<String>> rows) {
    String format =
        IntStream.range(0, rows.get(0).size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow())
            .mapToObj(width -> "%-" + width + "s")
            .collect(joining("  "));
    return rows.stream().map(row -> format.formatted(row.toArray()).stripTrailing());
  }
}
