package io.sharedcapture.core.internal.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.LogCommit;
import java.util.List;
import org.junit.jupiter.api.Test;

class WriteAllowanceTest {
  private static final LogCommit COMMIT =
      new LogCommit(
          List.of(),
          LogCommit.Advance.of(
              new ResumePoint("server", new BinlogPlace("binlog.1", 100), 0, 0, "", true),
              0,
              List.of()));

  private final WriteAllowance allowance = new WriteAllowance();
  private long offset;

  @Test
  void commitsThatComeBackThroughTheBinlogAreSpreadOverSeveralSmallTransactions() {
    assertThat(commitsFor(10_000, true)).isBetween(2000, 4000);
  }

  @Test
  void aStoreOnAnotherServerCommitsEveryTransactionAtOnce() {
    assertThat(commitsFor(10_000, false)).isEqualTo(10_000);
  }

  private int commitsFor(int transactions, boolean comeBack) {
    int commits = 0;
    for (int i = 0; i < transactions; i++) {
      pass(400, false);
      if (!allowance.isSpent()) {
        commits++;
        allowance.stored(COMMIT);
        if (comeBack) {
          pass(2000, true);
        }
      }
    }
    return commits;
  }

  private void pass(int bytes, boolean ofAStore) {
    offset += bytes;
    allowance.passed(new EventEnd("binlog.1", offset, 31, 0, 0), ofAStore);
  }
}
