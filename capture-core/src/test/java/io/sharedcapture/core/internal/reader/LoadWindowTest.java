package io.sharedcapture.core.internal.reader;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.load.Attempt;
import io.sharedcapture.core.internal.load.Chunk;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A transaction that has staged the deletion of rows 1 and 2, while a chunk holds 1, 2 and 3. */
class LoadWindowTest {
  private static final TableSchema SCHEMA =
      TableSchema.of(
          new TableName("shop", "t"),
          List.of(Column.builder("id", ColumnType.TINYINT).build()),
          "id");
  private static final Chunk CHUNK =
      new Chunk(new byte[] {0, 1, 0, 2, 0, 3}, new int[] {2, 4, 6}, new byte[0], true);
  private static final ReaderLimits LIMITS = new ReaderLimits(1, 1 << 20, 1 << 20);
  private static final ResumePoint FROM =
      new ResumePoint("server", new BinlogPlace("binlog.1", 100), 0, 0, "", true);
  private static final Origin ORIGIN = new Origin("binlog.1", 100, 1, false);

  private final ActiveLoads loads = new ActiveLoads();
  private final Streams streams = new Streams(List.of(), UnaryOperator.identity(), loads);
  private final Stream stream = new Stream(1, List.of());
  private final Outcome out = new Outcome(0);
  private final OpenTransaction transaction =
      new OpenTransaction(
          new Outbox(LIMITS, FROM, "server", new DumpStart.AtPlace(FROM), any -> true), LIMITS);

  @BeforeEach
  void stageTwoRows() throws InterruptedException {
    SealedTable table = new SealedTable(SCHEMA);
    stream.attach(table);
    loads.put(1, SCHEMA, new byte[0]);
    Attempt attempt = loads.begin(Duration.ZERO).orElseThrow();
    stream.windows.add(new LoadWindow(attempt));
    transaction.savepoint("before");
    transaction.add(table, ChangeKind.DELETE, 2, CHUNK.images(), 0, 4);
    assertThat(transaction.stagedBytes()).isPositive();
  }

  @Test
  void aCommitCostsTheChunkOnlyThoseRows() {
    transaction.commit(ORIGIN, streams, out);

    assertThat(stream.windows.get(0).close(stream, CHUNK, ORIGIN, out).rows()).isEqualTo(1);
  }

  @Test
  void aRollbackHasTheChunkReadAgain() {
    transaction.rollBack(streams, out);

    assertThat(stream.windows).isEmpty();
  }

  @Test
  void aRollbackToASavepointHasTheChunkReadAgain() {
    transaction.rollBackTo("before");
    transaction.commit(ORIGIN, streams, out);

    assertThat(stream.windows).isEmpty();
  }

  @Test
  void aPrepareHasTheChunkReadAgain() {
    transaction.prepare("x", streams, new PreparedTransactions(List.of()), out);

    assertThat(stream.windows).isEmpty();
  }
}
