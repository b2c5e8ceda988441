package io.sharedcapture.cli;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "capture",
    description = {
      "Read the source's binlog into the log, for consumers in other processes.",
      "It runs until it is ended, and the same command resumes after any kill. It serves every"
          + " subscription of the capture, whoever makes it. A second one stands by to take over."
    })
final class CaptureCommand implements Action {
  @Mixin ReaderOptions reader = new ReaderOptions();
  @Mixin LimitOptions limits = new LimitOptions();

  @Override
  public ExitCode run(Console console) {
    AtomicReference<ReaderStatus.Health> last = new AtomicReference<>(ReaderStatus.Health.STARTING);
    CaptureBuilder builder =
        limits
            .applyTo(reader.builder(console))
            .listener(
                status -> {
                  if (last.getAndSet(status.health()) != status.health()) {
                    console.say(
                        Wording.of(status.health())
                            + status
                                .problem()
                                .map(problem -> ": " + Wording.of(problem))
                                .orElse(""));
                  }
                });
    console.stopCleanly();
    try (CaptureStore named = reader.createNamedStore(builder, console);
        SharedCapture capture = (named == null ? builder : builder.store(named)).start()) {
      while (!console.awaitStop(Duration.ofDays(1))) {
        // The capture's own threads do the work.
      }
      console.note(Wording.ended(capture.readerStatus()));
      return ExitCode.OK;
    }
  }
}
