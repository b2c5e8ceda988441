package io.sharedcapture.cli;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.CheckResult;
import io.sharedcapture.store.CaptureStore;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    description = {
      "Check the settings and privileges of the source and the store.",
      "It creates the store's tables and, if the checks pass, the control table. Exits with 1 if"
          + " a server is unfit."
    })
final class CheckCommand implements Action {
  @Mixin ReaderOptions reader = new ReaderOptions();

  @Override
  public ExitCode run(Console console) {
    CaptureBuilder builder = reader.builder(console);
    try (CaptureStore store = reader.state.create(console)) {
      CheckResult result = builder.store(store).check();
      result.refusals().forEach(problem -> console.say("refused: " + Wording.of(problem)));
      result.warnings().forEach(problem -> console.say("warning: " + Wording.of(problem)));
      if (!result.isFit()) {
        return ExitCode.FOUND;
      }
      console.say("The source and the store are fit for capture.");
      return ExitCode.OK;
    }
  }
}
