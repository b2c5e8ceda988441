package io.sharedcapture.core.internal.reader;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OutboxTest {
  private static final ResumePoint FROM =
      new ResumePoint("server", new BinlogPlace("binlog.1", 100), 0, 0, "", true);

  private final Outbox outbox =
      new Outbox(
          new ReaderLimits(3, 1 << 20, 1 << 20),
          FROM,
          "server",
          new DumpStart.AtPlace(FROM),
          any -> true);
  private final Outcome outcome = new Outcome(0);
  private final Stream stream = new Stream(1, List.of());

  @Test
  void wholeTransactionsCanBeTakenAfterTheReaderHasFailed() throws InterruptedException {
    add(200, run(0, 5));
    outbox.close();

    assertThat(storedPlaces()).containsExactly(200L);
  }

  @Test
  void aTransactionThatWasAddedOnlyInPartIsNeverStored() throws InterruptedException {
    add(200, run(0, 5), run(1, 5), run(2, 5));
    add(300, run(0, 5));

    // Copying this run's rows fails, as it would for want of memory.
    assertThatThrownBy(() -> add(400, run(0, 5), run(1, 6)))
        .isInstanceOf(IndexOutOfBoundsException.class);
    outbox.close();

    assertThat(storedPlaces()).containsExactly(200L);
  }

  private Run run(int ordinal, int end) {
    return new Run(stream, ChangeKind.INSERT, ordinal, 1, new byte[5], 0, end);
  }

  private void add(long end, Run... runs) {
    Origin origin = new Origin("binlog.1", end - 100, 1, false);
    outcome.clear();
    outcome.commit = outcome.commit(origin, runs.length);
    outcome.runs.addAll(List.of(runs));
    outbox.add(outcome, origin, new EventEnd("binlog.1", end, 31, 0, 0), 0);
  }

  private List<Long> storedPlaces() throws InterruptedException {
    List<Long> places = new ArrayList<>();
    Optional<SealedBatch> batch = outbox.take(Duration.ZERO);
    while (batch.isPresent()) {
      places.add(batch.get().commit().advance().resumePoint().place().offset());
      batch = outbox.take(Duration.ZERO);
    }
    return places;
  }
}
