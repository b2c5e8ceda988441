package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.Sink;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.values.internal.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The matrix must fail for sinks that work well until something goes wrong. */
class FaultySinksIT {
  @TempDir Path folder;

  /** A sound sink that keeps each table in a file, for the others to differ from. */
  abstract static class FileSink extends CallbackSinkMatrix {
    @Override
    protected Sink sink(Target target) {
      return batch -> {
        for (Change change : batch.changes()) {
          apply(target, change);
        }
      };
    }

    @Override
    protected Promise promise() {
      return Promise.atLeastOnce();
    }

    @Override
    protected List<Map<String, String>> rows(Target target, TableName table) throws IOException {
      Map<String, Map<String, String>> rows = new TreeMap<>();
      for (String line : Files.readAllLines(target.folder().resolve(table.table()))) {
        String[] parts = line.split("\t", -1);
        if (parts.length == 1) {
          rows.remove(parts[0]);
        } else {
          rows.computeIfAbsent(parts[0], key -> new TreeMap<>()).put(parts[1], parts[2]);
        }
      }
      return List.copyOf(rows.values());
    }

    boolean removesOldKey(Change change) {
      return change.before() != null;
    }

    void apply(Target target, Change change) throws IOException {
      List<String> lines = new ArrayList<>();
      if (removesOldKey(change)) {
        lines.add(change.before().getString("id"));
      }
      Row row = change.after();
      if (row != null) {
        lines.add(row.getString("id"));
        row.toMap()
            .forEach(
                (column, value) -> {
                  if (value != null) {
                    lines.add(row.getString("id") + "\t" + column + "\t" + value);
                  }
                });
      }
      Files.write(target.folder().resolve(change.table().table()), lines, CREATE, APPEND);
    }
  }

  /** Notes how far it has got, and only then writes. */
  static final class CheckpointsFirst extends FileSink {
    @Override
    protected Sink sink(Target target) {
      Path checkpoint = target.folder().resolve("checkpoint");
      return batch -> {
        long done = Files.exists(checkpoint) ? Long.parseLong(Files.readString(checkpoint)) : 0;
        Change last = batch.changes().get(batch.changes().size() - 1);
        Files.writeString(checkpoint, String.valueOf(last.version()));
        for (Change change : batch.changes()) {
          if (change.version() > done) {
            apply(target, change);
          }
        }
      };
    }
  }

  /** Sends a message for each change, and does not look whether it has sent that one before. */
  static final class Repeats extends FileSink {
    @Override
    void apply(Target target, Change change) throws IOException {
      super.apply(target, change);
      Files.write(target.folder().resolve("sent"), List.of(change.id()), CREATE, APPEND);
    }

    @Override
    protected Promise promise() {
      return Promise.exactlyOnce(target -> Files.readAllLines(target.folder().resolve("sent")));
    }
  }

  static final class IgnoresTheOldKey extends FileSink {
    @Override
    boolean removesOldKey(Change change) {
      return change.kind() == ChangeKind.DELETE;
    }
  }

  /** Says that it only appends, and keeps rows all the same. */
  static final class KeepsRemovedRows extends FileSink {
    @Override
    protected Sink sink(Target target) {
      return Sink.appending(super.sink(target));
    }
  }

  static final class IgnoresEvents extends FileSink {}

  @Test
  void aSinkThatKeepsRowsAfterAReloadOrATruncateIsCaught() {
    try (MatrixRun run = new MatrixRun(new KeepsRemovedRows(), folder)) {
      for (Case each : RemovalCases.all()) {
        assertThatThrownBy(() -> run.run(each))
            .hasMessageContaining("rows of t1 that the source does not: [1");
      }
    }
  }

  @Test
  void aSinkThatIgnoresEventsIsToldTheRemedy() {
    try (MatrixRun run = new MatrixRun(new IgnoresEvents(), folder)) {
      for (Case each : RemovalCases.all()) {
        assertThatThrownBy(() -> run.run(each)).hasMessageContaining("Implement onEvent");
      }
    }
  }

  /** Writes on a connection of its own, so that a rollback leaves its rows behind. */
  static final class LeavesTheTransaction extends JdbcSinkMatrix {
    @Override
    protected JdbcSink sink(Target target) {
      return JdbcSink.of(
          target.dataSource(),
          (unused, batch) -> {
            try (Connection own = target.dataSource().getConnection();
                Sql sql = new Sql(own)) {
              sql.execute("CREATE TABLE IF NOT EXISTS seen (id BIGINT, source CHAR(2))");
              for (Change change : batch.changes()) {
                sql.update(
                    "INSERT INTO seen VALUES (?, ?)", change.version(), change.table().table());
              }
            }
          });
    }

    @Override
    protected List<Map<String, String>> rows(Target target, TableName table) throws SQLException {
      return target.query("SELECT id FROM seen WHERE source = '" + table.table() + "'");
    }
  }

  @Test
  void aJdbcSinkThatWritesOutsideItsTransactionShowsHalfOfOne() {
    try (MatrixRun run = new MatrixRun(new LeavesTheTransaction(), folder)) {
      assertThatThrownBy(() -> run.run(named("target-rollback")))
          .hasMessageContaining("The store or the target has changed");
    }
  }

  @Test
  void aSinkThatCheckpointsBeforeItWritesLosesARow() throws Exception {
    try (MatrixRun run = new MatrixRun(new CheckpointsFirst(), folder)) {
      run.run(named("R13-after"));

      assertThatThrownBy(() -> run.run(named("R13-midway")))
          .hasMessageContaining("The target lacks row");
    }
    Path results = folder.resolve("CheckpointsFirst");
    assertThat(Files.readString(results.resolve("report.md")))
        .containsSubsequence("## Failed", "| R13-midway |", "## Converges", "| R13-after |");
    assertThat(results.resolve("R13-after")).doesNotExist();
    for (String file :
        List.of(
            "failure.txt",
            "child-2.log",
            "committed.txt",
            "source.txt",
            "store.txt",
            "target.txt",
            "files/t1")) {
      assertThat(results.resolve("R13-midway").resolve(file)).isNotEmptyFile();
    }
  }

  @Test
  void aSinkThatClaimsExactlyOnceIsCaughtRepeating() {
    try (MatrixRun run = new MatrixRun(new Repeats(), folder)) {
      assertThatThrownBy(() -> run.run(named("R13")))
          .hasMessageContaining("exactly once, but t1 UPDATE 1r0 > 1r1 was applied 2 times");
    }
  }

  @Test
  void aSinkThatIgnoresTheOldKeyOfAKeyChangeKeepsARowTooMany() {
    try (MatrixRun run = new MatrixRun(new IgnoresTheOldKey(), folder)) {
      assertThatThrownBy(() -> run.run(named("R08")))
          .hasMessageContaining("rows of t1 that the source does not: [2]");
    }
  }

  @Test
  void aCaseWhoseFaultDoesNotFireFails() {
    Case harmless =
        converges(
            "harmless",
            trial -> {
              trial.begin("t1");
              trial.stage().storeProxy().hold(Request.containing("never sent"));
              trial.converges();
            });
    try (MatrixRun run = new MatrixRun(new FaultMatrixIT(), folder)) {
      assertThatThrownBy(() -> run.run(harmless)).hasMessageContaining("The fault did not fire");
    }
  }

  private static Case named(String name) {
    return Case.select(SinkCases.all(), name).get(0);
  }
}
