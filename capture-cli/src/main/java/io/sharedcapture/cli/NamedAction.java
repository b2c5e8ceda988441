package io.sharedcapture.cli;

import io.sharedcapture.store.CaptureStore;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command on one subscription of an existing store. */
abstract class NamedAction implements Action {
  @Parameters(
      index = "0",
      paramLabel = "NAME",
      description = "The subscription's name. A pattern's means all of its tables.")
  String name = "";

  @Mixin StateOptions state = new StateOptions();

  /** Does the work, and returns what to print after the subscription's name. */
  abstract String apply(CaptureStore store);

  @Override
  public final ExitCode run(Console console) {
    try (CaptureStore store = state.open(console)) {
      console.say(name + " " + apply(store));
      return ExitCode.OK;
    }
  }
}
