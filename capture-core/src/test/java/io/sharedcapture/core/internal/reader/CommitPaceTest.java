package io.sharedcapture.core.internal.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.store.internal.threads.Signals;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class CommitPaceTest {
  private final Signals signals = new Signals();
  private final CommitPace pace = new CommitPace(signals::isAwaited);
  private final OpenBatch batch = new OpenBatch();

  CommitPaceTest() {
    long now = TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis() + 60_000);
    Outcome outcome = new Outcome(0);
    outcome.beginAt(now);
    outcome.commit = outcome.commit(new Origin("binlog.1", 4, now, false), 1);
    outcome.runs.add(new Run(new Stream(7, List.of()), ChangeKind.INSERT, 0, 1, new byte[5], 0, 5));
    batch.add(outcome, 0);
  }

  @Test
  void aChangeIsDueAtOnceOnlyForAWaiterOnItsStreamThatIsNotPatient() {
    Signals.Waiter waiter = signals.newWaiter();
    waiter.watch(Set.of(8L));
    assertThat(waitsAfterACommit(waiter)).isTrue();

    waiter.watch(Set.of(7L));
    assertThat(waitsAfterACommit(waiter)).isFalse();

    waiter.bePatient();
    assertThat(waitsAfterACommit(waiter)).isTrue();
  }

  @Test
  void whatWasAskedForIsNotGathered() {
    batch.hurry();

    assertThat(waitsAfterACommit(signals.newWaiter())).isFalse();
  }

  /** Asks again if this thread was held up for so long that the answer may be the clock's. */
  private boolean waitsAfterACommit(Signals.Waiter waiter) {
    while (true) {
      long began = System.nanoTime();
      waiter.await(Duration.ZERO);
      pace.batchTaken();
      long left = pace.untilDue(batch, true, false);
      if (System.nanoTime() - began < Duration.ofMillis(30).toNanos()) {
        return left > 0;
      }
    }
  }
}
