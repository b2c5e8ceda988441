package io.sharedcapture.benchmarks;

import io.sharedcapture.benchmarks.soak.SoakRun;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code ./run soak}. */
@Command(
    name = "soak",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Runs mixed writes, subscription churn and random kills of readers, consumers and both"
            + " servers. Exits with 0 only if the tables end equal, the verifier is clean, and heap,"
            + " threads and store size stayed flat.")
public final class Soak implements Callable<Integer> {
  @Option(names = "--minutes", description = "How long the faults go on.")
  int minutes = 20;

  @Option(
      names = "--seed",
      description = "Chooses the writes and the faults, though not their timing.")
  long seed = 1;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Soak()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    return SoakRun.run(Duration.ofMinutes(minutes), seed) ? 0 : 1;
  }
}
