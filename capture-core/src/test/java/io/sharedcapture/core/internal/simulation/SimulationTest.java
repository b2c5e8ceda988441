package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.ExecutionException;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Runs the protocol without servers. {@code -Dsimulation.seed=N} repeats one run, and {@code
 * -Dsimulation.runs=N} makes more of them.
 */
class SimulationTest {
  private static final int STEPS = 700;
  private static final int OFTEN_ENOUGH = 3;

  @Test
  void everySubscriptionGetsExactlyItsRangeWhateverHappens() {
    Branch.Counts reached = new Branch.Counts();
    Long only = Long.getLong("simulation.seed");
    if (only != null) {
      run(only, reached);
      return;
    }
    LongStream.rangeClosed(1, Long.getLong("simulation.runs", 40))
        .forEach(seed -> run(seed, reached));
    assertThat(Branch.values())
        .as("each branch is reached: %s", reached)
        .allMatch(branch -> reached.of(branch) >= OFTEN_ENOUGH);
  }

  private static void run(long seed, Branch.Counts reached) {
    try {
      new Simulation(seed, reached).run(STEPS);
    } catch (AssertionError | RuntimeException | InterruptedException | ExecutionException e) {
      throw new AssertionError(
          "The run with -Dsimulation.seed=" + seed + " failed: " + e.getMessage(), e);
    }
  }
}
