package io.sharedcapture.cli;

import io.sharedcapture.core.CheckResult;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    description = {
      "Check the settings and privileges of the source and the store.",
      "If they pass, it creates the tables of a --state and, without GTIDs, the control table. If a server is unfit,"
          + " it writes nothing and exits with 1."
    })
final class CheckCommand implements Action {
  @Mixin ReaderOptions reader = new ReaderOptions();

  @Override
  public ExitCode run(Console console) {
    CheckResult result = reader.check(reader.builder(console), console);
    result.refusals().forEach(problem -> console.say("refused: " + Wording.of(problem)));
    result.warnings().forEach(problem -> console.say("warning: " + Wording.of(problem)));
    if (!result.isFit()) {
      return ExitCode.FOUND;
    }
    if (reader.state.isNamed(console)) {
      reader.state.create(console).close();
    }
    console.say("The source and the store are fit for capture.");
    return ExitCode.OK;
  }
}
