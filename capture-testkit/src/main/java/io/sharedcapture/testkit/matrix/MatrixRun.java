package io.sharedcapture.testkit.matrix;

import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Runs cases for one sink, on servers that it replaces after a case has failed. */
final class MatrixRun implements AutoCloseable {
  private static final String FOLDER = "sharedcapture.matrix.folder";

  private final SinkMatrix matrix;
  private final Path folder;
  private final Report report;
  private @Nullable ServerPair servers;
  private @Nullable PostgresServer postgres;
  private @Nullable SourceServers replicated;

  MatrixRun(SinkMatrix matrix) {
    this(matrix, Path.of(System.getProperty(FOLDER, "target/fault-matrix")));
  }

  MatrixRun(SinkMatrix matrix, Path root) {
    this.matrix = matrix;
    this.folder = root.toAbsolutePath().resolve(matrix.getClass().getSimpleName());
    this.report = new Report(reportFile());
  }

  Path reportFile() {
    return folder.resolve("report.md");
  }

  void run(Case each) throws Exception {
    long began = System.nanoTime();
    Evidence evidence = Evidence.emptied(folder.resolve(each.title()));
    try {
      play(each, evidence);
    } catch (Exception | AssertionError failure) {
      evidence.keep(failure);
      report.failed(each, failure, Duration.ofNanos(System.nanoTime() - began));
      close();
      throw new AssertionError(
          each.title() + ": " + failure.getMessage() + "\nThe evidence is in " + evidence.folder(),
          failure);
    }
    report.passed(each, evidence.notes(), Duration.ofNanos(System.nanoTime() - began));
    evidence.discard();
  }

  @Override
  public void close() {
    if (postgres != null) {
      postgres.close();
      postgres = null;
    }
    if (replicated != null) {
      replicated.close();
      replicated = null;
    }
    if (servers != null) {
      servers.close();
      servers = null;
    }
  }

  private void play(Case each, Evidence evidence) throws Exception {
    if (servers == null) {
      servers = ServerPair.start();
    }
    if (postgres == null && matrix.writesToPostgres()) {
      postgres = PostgresServer.start();
    }
    ServerPair pair = servers;
    switch (each.servers()) {
      case PAIR -> play(each, usualSource(each.arrangement(), pair), pair.state(), evidence);
      case ONE -> play(each, SourceServers.of(pair.source()), pair.source(), evidence);
      case FRESH_SOURCE -> {
        try (SourceServers fresh = SourceServers.start(each.arrangement())) {
          play(each, fresh, pair.state(), evidence);
        }
      }
    }
  }

  private SourceServers usualSource(Arrangement arrangement, ServerPair pair) {
    if (arrangement != Arrangement.REPLICA) {
      return SourceServers.of(pair.source());
    } else if (replicated == null) {
      replicated = SourceServers.start(arrangement);
    }
    return replicated;
  }

  private void play(Case each, SourceServers source, MySqlServer state, Evidence evidence)
      throws Exception {
    boolean oneServer = each.arrangement() == Arrangement.ONE_SERVER;
    Database application =
        matrix
            .scenario()
            .map(own -> new Database(source, own))
            .orElseGet(() -> new Database(source, "source"));
    try (Stage stage =
        new Stage(application, oneServer ? source.primary() : state, state, postgres)) {
      Trial trial = new Trial(matrix, stage, evidence);
      trial.set(Setting.ALLOW_SAME_SERVER, oneServer ? 1 : 0);
      try {
        each.script().run(trial);
        trial.conclude(each.outcome());
      } catch (Exception | AssertionError failure) {
        evidence.collect(stage, trial.writes());
        throw failure;
      }
      stage.requireNothingLeft();
    }
  }
}
