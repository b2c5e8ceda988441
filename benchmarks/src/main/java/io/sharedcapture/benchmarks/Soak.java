package io.sharedcapture.benchmarks;

import io.sharedcapture.benchmarks.migrations.MigrationRun;
import io.sharedcapture.benchmarks.soak.SoakRun;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code ./run soak}. */
@Command(
    name = "soak",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Runs two tests, each for half of the time. One has mixed writes, subscription churn and"
            + " random kills of readers, consumers and both servers; heap, threads and store size"
            + " must stay flat. The other has random migrations with kills, XA, reloads and a spent"
            + " budget. Exits with 0 only if all copies end equal.")
public final class Soak implements Callable<Integer> {
  @Option(names = "--minutes", description = "How long the faults go on.")
  int minutes = 20;

  @Option(
      names = "--seed",
      description = "Chooses the writes and the faults, though not their timing.")
  long seed = 1;

  @Option(names = "--only", description = "Gives one test all the time: ${COMPLETION-CANDIDATES}.")
  @Nullable Part only;

  @Option(names = "--postgres", description = "The migrations' copies are in PostgreSQL.")
  boolean postgres;

  enum Part {
    CHURN,
    MIGRATIONS
  }

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Soak()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    Duration each = Duration.ofMinutes(minutes).dividedBy(only == null ? 2 : 1);
    boolean held =
        (only == Part.MIGRATIONS || SoakRun.run(each, seed))
            && (only == Part.CHURN || MigrationRun.soak(each, seed, postgres));
    return held ? 0 : 1;
  }
}
