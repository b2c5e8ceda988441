package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.CheckResult;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.marker.ControlTable;
import io.sharedcapture.core.internal.marker.Marker;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceChecks;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.check.LogState;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.jdbc.Lease;
import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.log.GapAcceptance;
import io.sharedcapture.store.internal.log.LogWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** What comes before reading: the checks of both servers, and the first or a new resume point. */
public record StartUp(StoreParts store, CaptureSettings settings) {
  private static final long LEAST_PACKET = 40 << 20;
  private static final Duration WAIT_FOR_REFUSED_READERS = Duration.ofSeconds(10);

  /** Two servers that are fit. */
  record Fit(SourceFacts source, List<Problem> warnings) {}

  private record Findings(
      Optional<SourceFacts> source, List<Problem> refusals, List<Problem> warnings) {}

  public CheckResult check() {
    Findings findings = inspect();
    return new CheckResult(List.copyOf(findings.refusals()), List.copyOf(findings.warnings()));
  }

  public List<String> acceptGap() {
    Fit fit = requireFit();
    try (Lease lease =
        lease(WAIT_FOR_REFUSED_READERS)
            .orElseThrow(() -> owned("Close it before accepting a gap."))) {
      return GapAcceptance.accept(store, lease, present(fit.source()));
    }
  }

  Source source() {
    return new Source(settings.source());
  }

  Optional<Lease> lease(Duration wait) {
    return Lease.acquire(store.connections(), store.ownerLock(), settings.lease(), wait);
  }

  CaptureException owned(String remedy) {
    return new CaptureException(
        Reason.OWNED_ELSEWHERE, "Capture " + store.name() + " has a live reader.", remedy);
  }

  Fit requireFit() {
    Findings findings = inspect();
    List<Problem> refusals = findings.refusals();
    if (!refusals.isEmpty()) {
      throw new CaptureException(
          refusals.get(0).reason(),
          refusals.stream().map(Problem::detail).collect(Collectors.joining(" ")),
          refusals.stream().map(Problem::remedy).collect(Collectors.joining(" ")));
    }
    return new Fit(findings.source().orElseThrow(), List.copyOf(findings.warnings()));
  }

  /** Returns the log's state. Only a store that holds nothing at all is given a resume point. */
  LogState load(Lease lease, SourceFacts source, ChainCheck chains) {
    return LogState.load(store, lease, chains)
        .orElseGet(
            () -> {
              LogWriter.create(store, lease, present(source));
              return LogState.load(store, lease, chains).orElseThrow();
            });
  }

  private Findings inspect() {
    Findings findings =
        source()
            .use(
                sql -> {
                  SourceChecks checks = new SourceChecks(sql);
                  return new Findings(
                      checks.run(settings.serverId()),
                      new ArrayList<>(checks.refusals()),
                      new ArrayList<>(checks.warnings()));
                });
    store.use(tables -> inspectStore(tables.sql(), findings));
    if (findings.refusals().isEmpty()) {
      source()
          .use(
              sql ->
                  new ControlTable(settings.controlTable(), 0)
                      .prepare(sql, findings.source().orElseThrow()))
          .ifPresent(findings.refusals()::add);
    }
    return findings;
  }

  private Findings inspectStore(Sql sql, Findings findings) throws SQLException {
    String sourceUuid = findings.source().map(SourceFacts::uuid).orElse("");
    if (!settings.allowsSameServer() && sql.number("SELECT @@server_uuid = ?", sourceUuid) == 1) {
      findings
          .refusals()
          .add(
              new Problem(
                  Reason.SAME_SERVER,
                  "The store is on the source's own server, whose server_uuid is "
                      + sourceUuid
                      + ".",
                  "Put the store on a second server, or set allowSameServer(). Then every change is written there"
                      + " twice, the binlog also holds the store's writes, and losing that server loses both."));
    }
    long packet = sql.number("SELECT @@max_allowed_packet");
    if (packet < LEAST_PACKET) {
      findings
          .refusals()
          .add(
              new Problem(
                  Reason.STORE_UNFIT,
                  "The store's server has max_allowed_packet="
                      + packet
                      + ", and the largest change needs "
                      + LEAST_PACKET
                      + ".",
                  "Run: SET PERSIST max_allowed_packet = 67108864;"));
    }
    if (sql.number("SELECT @@innodb_flush_log_at_trx_commit") != 1) {
      findings
          .warnings()
          .add(
              new Problem(
                  Reason.STORE_UNFIT,
                  "The store's server can lose commits in a crash. Consumers that had read them would then need a reload.",
                  "Run: SET PERSIST innodb_flush_log_at_trx_commit = 1;"));
    }
    return findings;
  }

  /**
   * A transaction is in the binlog a moment before it is in {@code gtid_executed}. Commits are
   * ordered, so after a commit of its own this connection sees the GTIDs of all before the place.
   */
  private ResumePoint present(SourceFacts facts) {
    return source()
        .use(
            sql -> {
              BinlogPlace place = BinlogStatus.read(sql).end();
              new ControlTable(settings.controlTable(), 0).write(sql, new Marker.Sync());
              return sql.first(
                      "SELECT @@server_uuid, @@global.gtid_executed, @@global.gtid_mode <> 'ON'",
                      row ->
                          new ResumePoint(
                              row.getString(1),
                              place,
                              0,
                              0,
                              GtidSet.parse(row.getString(2)).toString(),
                              row.getBoolean(3)))
                  .filter(present -> present.serverUuid().equals(facts.uuid()))
                  .orElseThrow(
                      () -> new SQLException("The address led to another server meanwhile"));
            });
  }
}
