package io.sharedcapture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class CompareUnderWritesIT {
  private static final String TOUCH = "UPDATE t SET v = v + 1 WHERE id = ";

  private Twins twins;

  @BeforeEach
  void createTables(ServerPair servers) {
    twins = new Twins(servers);
    twins.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", Twins.numbers("t", "n, 0", 300));
  }

  @Test
  void aLagLongerThanTheTimeoutIsWaitedOutAndOnlyTheRowThatNeverAgreesIsLeft() {
    twins.source("UPDATE t SET v = 1 WHERE id <= 100");
    twins.target("UPDATE t SET v = -1 WHERE id = 200");
    AtomicInteger applied = new AtomicInteger();

    Comparison result =
        during(
            () -> {
              if (applied.incrementAndGet() <= 100) {
                twins.target(TOUCH + applied.get());
                LockSupport.parkNanos(Duration.ofMillis(40).toNanos());
              }
            },
            twins.withoutCatchUp().withTimeout(Duration.ofSeconds(2)));

    assertThat(Twins.keys(result.undecided())).containsExactly("CHANGED [200]");
  }

  @Test
  void aTargetThatStandsStillIsNeverCalledDifferentWithoutACatchUp() {
    twins.source(TOUCH + 5);

    Comparison result = twins.withoutCatchUp().withTimeout(Duration.ZERO).compare(twins.pair());

    assertThat(result.verdict()).isEqualTo(Comparison.Verdict.UNDECIDED);
    assertThat(Twins.keys(result.undecided())).containsExactly("CHANGED [5]");
  }

  @Test
  void aBusyRowThatIsAlwaysBehindAgreesOnceTheTargetReachesAStateThatTheSourceHad() {
    twins.source("UPDATE t SET v = 10 WHERE id = 5");

    Comparison result = during(() -> twins.both(TOUCH + 5), twins.withoutCatchUp());

    assertThat(result.verdict()).isEqualTo(Comparison.Verdict.EQUAL);
  }

  @Test
  void aBusyRowWhoseCopyStandsStillIsUndecidedAndSoAreTheQuietRowsBesideIt() {
    twins.source(TOUCH + 5, TOUCH + 6);

    Comparison result =
        during(
            () -> twins.source(TOUCH + 5),
            twins.withoutCatchUp().withTimeout(Duration.ofMillis(500)));

    assertThat(result.verdict()).isEqualTo(Comparison.Verdict.UNDECIDED);
    assertThat(Twins.keys(result.undecided())).containsExactly("CHANGED [5]", "CHANGED [6]");
  }

  @Test
  void aCatchUpClearsWhatItDeliversAndProvesTheRest() {
    twins.source(TOUCH + 5, TOUCH + 6);

    Comparison result =
        twins
            .comparer()
            .withCatchUp(timeout -> twins.target("UPDATE t SET v = 1 WHERE id = 5"))
            .compare(twins.pair());

    assertThat(Twins.keys(result.differences())).containsExactly("CHANGED [6]");
  }

  @Test
  void aCatchUpThatTimesOutProvesNothing() {
    twins.source(TOUCH + 5);

    Comparison result =
        twins
            .comparer()
            .withCatchUp(
                timeout -> {
                  throw new CaptureException(Reason.TIMEOUT, "It is behind.", "Wait.");
                })
            .compare(twins.pair());

    assertThat(result.verdict()).isEqualTo(Comparison.Verdict.UNDECIDED);
  }

  private Comparison during(Runnable write, TableComparer comparer) {
    CompletableFuture<Comparison> result =
        CompletableFuture.supplyAsync(() -> comparer.compare(twins.pair()));
    while (!result.isDone()) {
      write.run();
      LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
    }
    return result.join();
  }
}
