package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.PatternRow.Match;
import io.sharedcapture.store.internal.storage.PatternTable;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables {@code capture_pattern} and {@code capture_match}. */
record JdbcPatternTable(Statements sql, long capture) implements PatternTable {
  private static final String MATCHES =
      "SELECT pattern, source_database, source_table, subscription, present FROM capture_match WHERE capture = ?";

  @Override
  public List<PatternRow> all() {
    try {
      return sql.list(
          "SELECT id, name, request, phase, asked, listener_lock, problem FROM capture_pattern WHERE capture = ? ORDER BY name",
          JdbcPatternTable::pattern,
          capture);
    } catch (Statements.FailedException e) {
      if (SqlErrors.isMissing(e.failure)) {
        return List.of();
      }
      throw e;
    }
  }

  @Override
  public List<Long> abandoned() {
    return sql.list(
        "SELECT id FROM capture_pattern WHERE capture = ? AND IF(listener_lock IS NULL, 0, IS_FREE_LOCK(listener_lock))",
        row -> row.getLong(1),
        capture);
  }

  @Override
  public List<Match> matches(long pattern) {
    return sql.list(MATCHES + " AND pattern = ?", JdbcPatternTable::match, capture, pattern);
  }

  @Override
  public List<Match> matchesOf(Collection<Long> subscriptions) {
    return sql.listByIds(
        MATCHES + " AND subscription IN :ids", subscriptions, JdbcPatternTable::match, capture);
  }

  @Override
  public void save(PatternRow pattern) {
    SubscriptionRequest request = pattern.request();
    ByteWriter out = new ByteWriter().text(pattern.tables().text());
    out.list(pattern.tables().exclusions(), out::text);
    out.list(request.columns(), out::text);
    out.bool(request.existingRows()).bool(request.acceptsUnloggedCascades());
    request.start().ifPresent(out::text);
    sql.update(
        """
        REPLACE INTO capture_pattern (capture, id, name, request, phase, asked, listener_lock, problem)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        capture,
        pattern.id(),
        pattern.name(),
        out.toByteArray(),
        pattern.phase().name(),
        pattern.asked(),
        pattern.listenerLock(),
        Problems.toColumn(pattern.problem()));
  }

  @Override
  public void save(Collection<Match> matches) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Match match : matches) {
      TableName table = match.table();
      rows.add(
          new Object[] {
            capture,
            match.pattern(),
            table.database(),
            table.table(),
            match.subscription(),
            match.present()
          });
    }
    sql.insert(
        "REPLACE INTO capture_match (capture, pattern, source_database, source_table, subscription, present) VALUES :rows",
        rows);
  }

  @Override
  public void forget(long pattern, Collection<Long> subscriptions) {
    sql.updateByIds(
        "DELETE FROM capture_match WHERE capture = ? AND pattern = ? AND subscription IN :ids",
        subscriptions,
        capture,
        pattern);
  }

  @Override
  public void delete(long pattern) {
    sql.update("DELETE FROM capture_match WHERE capture = ? AND pattern = ?", capture, pattern);
    sql.update("DELETE FROM capture_pattern WHERE capture = ? AND id = ?", capture, pattern);
  }

  private static PatternRow pattern(ResultSet row) throws SQLException {
    String name = row.getString(2);
    try {
      ByteReader in = new ByteReader(row.getBytes(3));
      TablePattern tables =
          TablePattern.of(in.text()).excluding(in.list(in::text).toArray(String[]::new));
      SubscriptionRequest request = SubscriptionRequest.of(name, tables);
      List<String> columns = in.list(in::text);
      request =
          columns.isEmpty()
              ? request
              : request.withColumns(columns.stream().map(TableName::quote).toArray(String[]::new));
      request = in.bool() ? request : request.changesOnly();
      request = in.bool() ? request.acceptingUnloggedCascades() : request;
      return new PatternRow(
          row.getLong(1),
          in.remaining() == 0 ? request : request.startingAfter(in.text()),
          PatternRow.Phase.valueOf(row.getString(4)),
          row.getLong(5),
          row.getString(6),
          Problems.fromColumn(row.getBytes(7)));
    } catch (MalformedBytesException | IllegalArgumentException | CaptureException e) {
      throw new CaptureException(
          Problems.damage("The row of pattern " + name + " was altered."), e);
    }
  }

  private static Match match(ResultSet row) throws SQLException {
    return new Match(
        row.getLong(1),
        new TableName(row.getString(2), row.getString(3)),
        row.getLong(4),
        row.getBoolean(5));
  }
}
