package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Compares a table with a copy in PostgreSQL, which orders keys differently and so shares no ranges
 * with MySQL. One pass along the source looks each row up in the copy, and one along the copy looks
 * each key up in the source.
 */
final class PostgresWalk {
  private final Side source;
  private final PostgresSide target;
  private final Settings settings;
  private final Findings findings;
  private long sourceRows;
  private long targetRows;

  PostgresWalk(Server from, Server to, TablePair tables, Settings settings) {
    TableSchema whole = Alignment.schema(from, tables.source());
    TableSchema chosen = Schemas.select(whole, tables.columns());
    this.settings = settings;
    source = new Side(from, chosen, chosen, Optional.empty());
    target =
        new PostgresSide(to, whole, chosen, source.keySchema(), tables, settings.substitutes());
    findings = new Findings(this::look, settings);
  }

  /**
   * Returns a source of connections to a PostgreSQL URL. The driver would log one that it cannot
   * read.
   */
  static DataSource dataSource(String url) {
    if (!url.matches("jdbc:postgresql:(//[^/?@]*/)?[^/?]*(\\?.*)?")) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The target's URL is not one that PostgreSQL's driver reads.",
          "Write it as jdbc:postgresql://HOST:5432/DATABASE?user=NAME.");
    }
    try {
      PGSimpleDataSource server = new PGSimpleDataSource();
      server.setUrl(url);
      return server;
    } catch (IllegalArgumentException quotesTheUrl) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "PostgreSQL's driver cannot read the target's URL.",
          "Check its port and its properties.");
    } catch (NoClassDefFoundError e) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "PostgreSQL's driver is not on the class path.",
          "Add org.postgresql:postgresql.");
    }
  }

  Comparison run() {
    walkSource();
    walkTarget();
    return findings.result(sourceRows, targetRows);
  }

  private void walkSource() {
    for (Range rest = new Range(null, null); rest != null && !findings.isOverLimit(); ) {
      Sides.endIfInterrupted();
      Row cut = source.cut(rest, settings.chunkRows()).orElse(null);
      source.read(new Range(rest.after(), cut), this::check);
      rest = cut == null ? null : new Range(cut, null);
      findings.settle(rest == null);
    }
  }

  private void check(List<Row> rows) {
    Map<String, Side.Fingerprint> own = target.fingerprintsOf(rows);
    sourceRows += rows.size();
    findings.suspect(
        new Sides.Both<>(
            own, target.fingerprints(own.values().stream().map(Side.Fingerprint::key).toList())));
  }

  private void walkTarget() {
    List<String> end = List.of();
    for (boolean more = true; more && !findings.isOverLimit(); ) {
      Sides.endIfInterrupted();
      PostgresSide.Page page = target.keysAfter(end, settings.chunkRows());
      Set<Row> found = source.existing(page.keys().stream().filter(target::suitsSource).toList());
      List<Row> extra = page.keys().stream().filter(key -> !found.contains(key)).toList();
      findings.suspect(new Sides.Both<>(Map.of(), target.fingerprints(extra)));
      targetRows += page.keys().size();
      end = page.end();
      more = page.keys().size() == settings.chunkRows();
      findings.settle(!more);
    }
  }

  private Sides.Both<Map<String, Side.Fingerprint>> look(List<Row> keys) {
    Sides.endIfInterrupted();
    Map<String, Side.Fingerprint> own = new HashMap<>();
    source.read(
        keys.stream().filter(target::suitsSource).toList(),
        rows -> own.putAll(target.fingerprintsOf(rows)));
    return new Sides.Both<>(own, target.fingerprints(keys));
  }
}
