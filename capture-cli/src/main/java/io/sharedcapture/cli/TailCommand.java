package io.sharedcapture.cli;

import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tail",
    description = {
      "Print a subscription's changes as JSON lines.",
      "It moves no cursor, and takes nothing from the subscription's consumer, unless --consume is"
          + " given. It begins at the subscription's start, or at the present if the log no longer"
          + " keeps that, and follows until Ctrl-C."
    })
final class TailCommand implements Action {
  @Parameters(index = "0", paramLabel = "NAME", description = "The subscription's name.")
  String name = "";

  @Mixin StateOptions state = new StateOptions();

  @Option(names = "--from-now", description = "Print only what reaches the log from now on.")
  boolean fromNow;

  @Option(names = "--after", paramLabel = "CURSOR", description = "Go on after a printed cursor.")
  @Nullable String after;

  @Option(
      names = "--consume",
      description =
          "Be the subscription's consumer: start at its cursor and move it, so that no other"
              + " consumer gets what is printed.")
  boolean consume;

  @Option(names = "--no-follow", description = "End once all that is in the log is printed.")
  boolean noFollow;

  @Mixin TailFormat format = new TailFormat();

  @Override
  public ExitCode run(Console console) {
    if (Stream.of(fromNow, after != null, consume).filter(given -> given).count() > 1) {
      throw UsageErrors.invalid(
          "--from-now, --after and --consume each say where to begin.", "Give one at most.");
    }
    format.choose(state.name(console));
    console.stopCleanly();
    try (CaptureStore store = state.open(console)) {
      Tail tail = new Tail(store, name, console, format, !noFollow);
      if (consume) {
        tail.consume();
      } else if (fromNow) {
        tail.fromNow();
      } else if (after != null) {
        tail.after(new Cursor(after));
      } else {
        tail.fromStart();
      }
      return ExitCode.OK;
    }
  }
}
