package io.sharedcapture.capture;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Has a source hold each commit for a second, after its binlog has it and before queries see it.
 */
final class DelayedCommits implements AutoCloseable {
  private final Rig rig;
  private final List<CompletableFuture<Void>> commits = new ArrayList<>();

  DelayedCommits(Rig rig) {
    this.rig = rig;
    // Under sync_binlog=1 the binlog would not be sent before the delay is over.
    rig.source.execute(
        "SET GLOBAL sync_binlog = 0", "SET GLOBAL binlog_group_commit_sync_delay = 1000000");
  }

  /** Runs a statement on a thread of its own, and returns once it is in the binlog. */
  void log(String statement) {
    Object before = rig.source.query("SHOW BINARY LOGS");
    commits.add(
        CompletableFuture.runAsync(() -> rig.sql(statement), task -> new Thread(task).start()));
    Rig.await("it is logged", () -> !rig.source.query("SHOW BINARY LOGS").equals(before));
  }

  @Override
  public void close() {
    rig.source.execute(
        "SET GLOBAL binlog_group_commit_sync_delay = 0", "SET GLOBAL sync_binlog = 1");
    commits.forEach(CompletableFuture::join);
  }
}
