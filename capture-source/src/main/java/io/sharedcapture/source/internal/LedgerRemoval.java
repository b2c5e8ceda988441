package io.sharedcapture.source.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.writing.CaptureRemoval;
import io.sharedcapture.values.internal.Parts;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Session;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;

/**
 * Takes a capture's rows out of a target's ledger, and out of the table sink's list of who feeds
 * which table. The emptied tables stay, since another consumer may be about to use them.
 */
public record LedgerRemoval(DataSource target, String captureName) {
  private record Entry(String id, String label, String cursor) {}

  /** Fails unless the target can be reached and its ledger, if it has one, written. */
  public void rehearse() {
    inTarget(
        sql ->
            has(sql, "capture_ledger") ? sql.update("DELETE FROM capture_ledger WHERE 1 = 0") : 0);
  }

  /**
   * Returns the labels of the rows that it left: they have the capture's name, but may be of a
   * namesake in another store, whose consumer would start over without them.
   */
  public List<String> run(CaptureRemoval.Identity capture) {
    return inTarget(sql -> has(sql, "capture_ledger") ? run(sql, capture) : List.of());
  }

  private List<String> run(Sql sql, CaptureRemoval.Identity capture) throws SQLException {
    Ledger ledger = new Ledger(captureName);
    Set<String> ids = new HashSet<>();
    List<String> left = new ArrayList<>();
    for (Entry entry :
        sql.list(
            "SELECT id, label, cursor_text FROM capture_ledger",
            row -> new Entry(row.getString(1), row.getString(2), row.getString(3)))) {
      if (entry.label().endsWith(Ledger.signature(capture.token()))
          || isOfKnownSubscription(entry, capture)) {
        ids.add(entry.id());
      } else if (entry.label().startsWith(ledger.label(""))) {
        left.add(entry.label());
      }
    }
    // The ledger goes last, since a second attempt finds the other rows by it.
    if (has(sql, "capture_tables")) {
      byte[] name = captureName.getBytes(UTF_8);
      for (byte[] subscription :
          sql.list(
              "SELECT subscription FROM capture_tables WHERE capture = ?",
              row -> row.getBytes(1),
              name)) {
        if (ids.contains(ledger.id(new String(subscription, UTF_8)))) {
          sql.update(
              "DELETE FROM capture_tables WHERE capture = ? AND subscription = ?",
              name,
              subscription);
        }
      }
    }
    for (List<String> part : Parts.of(ids)) {
      sql.update(
          "DELETE FROM capture_ledger WHERE id IN " + Sql.marks(part.size()), part.toArray());
    }
    return left;
  }

  private static boolean isOfKnownSubscription(Entry entry, CaptureRemoval.Identity capture) {
    try {
      return capture.subscriptions().containsKey(Bookmark.parse(entry.cursor()).subscription());
    } catch (CaptureException hasNoCursor) {
      return false;
    }
  }

  private static boolean has(Sql sql, String table) throws SQLException {
    try {
      sql.execute("SELECT 1 FROM " + table + " WHERE 1 = 0");
      return true;
    } catch (SQLException e) {
      if (!Set.of("42S02", "42P01").contains(String.valueOf(e.getSQLState()))) {
        throw e;
      }
      return false;
    }
  }

  private <T> T inTarget(Sql.Work<T> work) {
    try (Session session = Session.borrow(target, true, JdbcUrl.SOCKET_TIMEOUT)) {
      return work.run(session.sql());
    } catch (SQLException e) {
      throw new CaptureException(
          SqlErrors.isDisconnected(e) ? Reason.TARGET_UNAVAILABLE : Reason.TARGET_UNFIT,
          "The target's table capture_ledger cannot be cleared: "
              + String.valueOf(e.getMessage()).lines().findFirst().orElse("")
              + ".",
          "Check that the target can be reached and that its account may DELETE there, or name no target.",
          e);
    }
  }
}
