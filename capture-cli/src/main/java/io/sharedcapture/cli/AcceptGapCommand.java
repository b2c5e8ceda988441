package io.sharedcapture.cli;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.store.CaptureStore;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "accept-gap",
    description = {
      "Start again from the present, after a purged binlog or a damaged store.",
      "All that was not read is given up, and every subscription is reloaded. A reader that"
          + " was refused goes on by itself; one that is reading must be stopped first."
    })
final class AcceptGapCommand implements Action {
  @Mixin ReaderOptions reader = new ReaderOptions();

  @Override
  public ExitCode run(Console console) {
    CaptureBuilder builder = reader.builder(console);
    try (CaptureStore store = reader.state.open(console)) {
      List<String> reloaded = builder.store(store).acceptGapNow();
      console.say("Capture " + store.captureName() + " will resume from the source's present.");
      reloaded.forEach(name -> console.say(name + " will be reloaded"));
      return ExitCode.OK;
    }
  }
}
