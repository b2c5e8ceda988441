package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.internal.reader.ReaderLimits;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.state.Registration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SharedStreamTest {
  private static final int SUBSCRIPTIONS = 50;

  /** Each step costs a consumer a commit, so their number must not grow with the square. */
  @Test
  void theStartsOfOtherSubscriptionsTakeNoStepsOfTheirOwn() throws Exception {
    Branch.Counts reached = new Branch.Counts();
    SimulatedSource source = new SimulatedSource(new Random(1), reached);
    MemoryStore store =
        new MemoryStore(
            new ResumePoint("", source.binlog.end(), 0, 0, "", false), new Random(1), reached);
    for (int i = 0; i < SUBSCRIPTIONS; i++) {
      store.save(Registration.pending(SubscriptionRequest.of("s" + i, "shop.t0").changesOnly(), 1));
    }
    SimulatedTerm term =
        new SimulatedTerm(store, source.binlog, new ReaderLimits(1000, 1 << 20, 0), () -> {});
    var unused =
        term.assembler
            .boundaries()
            .post(
                store.registry.values().stream().map(source::boundaryOf).toList(),
                source.present());
    term.read(0);
    store.commit(term.outbox.take(Duration.ZERO).orElseThrow().commit());
    LogScan scan =
        new LogScan(
            store.storage,
            store.registry.values().stream()
                .map(row -> new LogScan.Start(row, store.start(row), Set.of()))
                .toList(),
            new LogScan.Limits(100, 1 << 20));

    List<Step> steps = new ArrayList<>();
    do {
      steps.add(scan.next(Long.MAX_VALUE));
    } while (!(steps.get(steps.size() - 1) instanceof Step.Changes last && last.exhausted()));

    assertThat(steps).filteredOn(Step.Event.class::isInstance).hasSize(SUBSCRIPTIONS);
    assertThat(steps.size()).isLessThan(4 * SUBSCRIPTIONS);
  }
}
