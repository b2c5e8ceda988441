package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumMap;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Takes the same properties as {@link SimulationTest}. */
class BudgetSimulationTest {

  private static final int STEPS = 1200;

  @Test
  void noConsumerHoldsUpAnotherAndNoneLosesAChangeWhenTheBudgetIsSpent() {
    Map<BudgetSimulation.Reached, Integer> reached = new EnumMap<>(BudgetSimulation.Reached.class);
    Long only = Long.getLong("simulation.seed");
    for (long seed :
        only != null
            ? new long[] {only}
            : LongStream.rangeClosed(1, Long.getLong("simulation.runs", 8)).toArray()) {
      try {
        new BudgetSimulation(seed, reached).run(STEPS);
      } catch (AssertionError | RuntimeException | InterruptedException e) {
        throw new AssertionError(
            "The run with -Dsimulation.seed=" + seed + " failed: " + e.getMessage(), e);
      }
    }
    assertThat(BudgetSimulation.Reached.values())
        .as("each branch is reached: %s", reached)
        .allMatch(branch -> only != null || reached.getOrDefault(branch, 0) >= 2);
  }
}
