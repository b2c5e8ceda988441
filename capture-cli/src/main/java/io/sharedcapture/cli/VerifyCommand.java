package io.sharedcapture.cli;

import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Verification;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import javax.sql.DataSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "verify",
    description = {
      "Check every digest, link and cursor of the log.",
      "Given a target, it also checks the cursors there. It changes nothing, and is safe beside a"
          + " running capture. Exits with 1 if anything is damaged."
    })
final class VerifyCommand implements Action {
  @Mixin StateOptions state = new StateOptions();
  @Mixin TargetOptions target = new TargetOptions();

  @Override
  public ExitCode run(Console console) {
    DataSource ledger = target.isNamed(console) ? target.server(console).existing() : null;
    try (CaptureStore store = state.openToRead(console)) {
      Set<String> inTarget = new HashSet<>();
      Verification result =
          ledger == null ? store.verify() : store.verify(cursors(ledger, store, inTarget));
      for (Verification.Damage damage : result.damage()) {
        String frame = damage.frame().isPresent() ? " frame " + damage.frame().getAsLong() : "";
        console.say("damaged" + frame + ": " + damage.detail());
      }
      console.say(
          (result.isSound() ? "sound: " : "not sound: ")
              + Wording.count(result.frames(), "frame")
              + ", "
              + Wording.count(result.changes(), "change")
              + (ledger == null ? "" : ", " + Wording.count(inTarget.size(), "target cursor")));
      return result.isSound() ? ExitCode.OK : ExitCode.FOUND;
    }
  }

  private static Function<String, Optional<Cursor>> cursors(
      DataSource ledger, CaptureStore store, Set<String> found) {
    Function<String, Optional<Cursor>> cursors = JdbcSink.cursorsIn(ledger, store);
    return name -> {
      Optional<Cursor> cursor = cursors.apply(name);
      cursor.ifPresent(present -> found.add(name));
      return cursor;
    };
  }
}
