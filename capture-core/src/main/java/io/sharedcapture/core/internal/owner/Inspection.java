package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.CheckResult;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.debezium.DebeziumVersion;
import io.sharedcapture.core.internal.debezium.Dump;
import io.sharedcapture.core.internal.debezium.DumpTrial;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.ControlTable;
import io.sharedcapture.core.internal.server.Findings;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceChecks;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.core.internal.server.StoreChecks;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.Doors;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Sql;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One run of the checks of both servers. Its only write is to create the control table on a source
 * without GTIDs, which comes last and only if all else has passed.
 */
public final class Inspection {
  /** Two servers that are fit. */
  record Fit(SourceFacts source, List<Problem> warnings) {}

  private final CaptureSettings settings;
  private final Source source;
  private final Consumer<Sql.Work<Findings>> onStoresServer;
  private final Findings findings = new Findings();

  private Inspection(CaptureSettings settings, Consumer<Sql.Work<Findings>> onStoresServer) {
    this.settings = settings;
    this.source = new Source(settings.source());
    this.onStoresServer = onStoresServer;
  }

  public static Inspection of(CaptureSettings settings, WriteAccess store) {
    return new Inspection(settings, store::askServer);
  }

  /** Checks a store that may not exist yet, and leaves it so. */
  public static Inspection of(CaptureSettings settings, JdbcUrl store) {
    return new Inspection(settings, work -> Doors.askServerOfUnopened(store, work));
  }

  /** Also asks for the binlog, which a reader is about to do anyway. */
  public CheckResult check() {
    run(true);
    return result();
  }

  Fit requireFit() {
    Optional<SourceFacts> facts = run(false);
    result().requireFit();
    return new Fit(facts.orElseThrow(), result().warnings());
  }

  private CheckResult result() {
    return new CheckResult(List.copyOf(findings.refusals()), List.copyOf(findings.warnings()));
  }

  private Optional<SourceFacts> run(boolean asksForBinlog) {
    List<Problem> refusals = findings.refusals();
    Optional<SourceFacts> facts =
        source.use(sql -> new SourceChecks(sql, settings, findings).run());
    String forbidden = settings.allowsSameServer() ? "" : facts.map(SourceFacts::uuid).orElse("");
    onStoresServer.accept(sql -> StoreChecks.run(sql, forbidden, findings));
    DebeziumVersion.check(Inspection.class.getClassLoader()).ifPresent(refusals::add);
    if (refusals.isEmpty() && asksForBinlog) {
      askForBinlog(facts.orElseThrow().uuid()).ifPresent(refusals::add);
    }
    if (refusals.isEmpty() && !facts.orElseThrow().hasGtids()) {
      ControlTable control = new ControlTable(settings.controlTable());
      source.use(sql -> control.prepare(sql, facts.orElseThrow())).ifPresent(refusals::add);
    }
    return facts;
  }

  private Optional<Problem> askForBinlog(String uuid) {
    BinlogPlace end = source.use(BinlogStatus::read).end();
    DumpStart start = new DumpStart.AtPlace(new ResumePoint(uuid, end, 0, 0, "", false));
    try {
      return DumpTrial.run(
              new Dump(source.url(), uuid, start, RandomIds.next()), settings.serverId())
          .map(
              failure ->
                  new Problem(
                      Reason.SOURCE_UNFIT,
                      "The source answers queries, and does not send its binlog: "
                          + failure.getMessage()
                          + ".",
                      "Connect to the server itself, not to a proxy that passes only queries."));
    } catch (SQLException | IOException e) {
      throw source.failure(e);
    }
  }
}
