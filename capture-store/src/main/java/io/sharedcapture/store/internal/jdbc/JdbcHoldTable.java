package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.NamedHold;
import io.sharedcapture.store.internal.storage.HoldTable;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_hold}. */
record JdbcHoldTable(Statements sql, long capture) implements HoldTable {
  @Override
  public List<NamedHold> on(Collection<Long> subscriptions, long now) {
    return orIfMissing(
        () ->
            sql.listByIds(
                "SELECT name, subscription, released_frame, held_until FROM capture_hold"
                    + " WHERE capture = ? AND held_until > ? AND subscription IN :ids",
                subscriptions,
                row ->
                    new NamedHold(row.getString(1), row.getLong(2), row.getLong(3), row.getLong(4)),
                capture,
                now));
  }

  @Override
  public List<String> names(boolean lapsed, long now) {
    return orIfMissing(
        () ->
            sql.list(
                "SELECT name FROM capture_hold WHERE capture = ? GROUP BY name"
                    + " HAVING (MAX(held_until) <= ?) = ? ORDER BY name",
                row -> row.getString(1),
                capture,
                now,
                lapsed));
  }

  @Override
  public void save(Collection<NamedHold> holds) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (NamedHold hold : holds) {
      rows.add(
          new Object[] {capture, hold.name(), hold.subscription(), hold.released(), hold.until()});
    }
    try {
      sql.insert(
          "REPLACE INTO capture_hold (capture, name, subscription, released_frame, held_until) VALUES :rows",
          rows);
    } catch (Statements.FailedException e) {
      if (SqlErrors.isMissing(e.failure)) {
        throw new CaptureException(
            Reason.STORE_UNFIT,
            "The store's capture is run by an earlier version of the library, which knows no holds.",
            "Upgrade the process that runs the capture.",
            e.failure);
      }
      throw e;
    }
  }

  @Override
  public void delete(String name) {
    orIfMissing(
        () ->
            List.of(
                sql.update(
                    "DELETE FROM capture_hold WHERE capture = ? AND name = ?", capture, name)));
  }

  private static <T> List<T> orIfMissing(Supplier<List<T>> statement) {
    try {
      return statement.get();
    } catch (Statements.FailedException e) {
      if (SqlErrors.isMissing(e.failure)) {
        return List.of();
      }
      throw e;
    }
  }
}
