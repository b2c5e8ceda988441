package io.sharedcapture.source.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.internal.Delivery.Move;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.internal.frame.Digest;
import io.sharedcapture.store.internal.jdbc.JdbcUrl;
import io.sharedcapture.store.internal.jdbc.Session;
import io.sharedcapture.store.internal.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.sql.DataSource;

/**
 * The cursors in a target, in SQL that any database takes. A row's id is a hash of the capture's
 * and the subscription's names, so that the target's collation and character set do not matter.
 */
public record Ledger(String captureName) {
  private static final String NONE = "none";
  private static final String CREATE =
      """
      CREATE TABLE capture_ledger (
        id          VARCHAR(64)  NOT NULL PRIMARY KEY,
        label       VARCHAR(300) NOT NULL,
        cursor_text VARCHAR(160) NOT NULL,
        locked_by   VARCHAR(20)  NOT NULL
      )""";

  /**
   * The ledger is not where this consumer left it: another has written, or the target was reset.
   */
  static final class MovedException extends SQLException {
    private static final long serialVersionUID = 1;

    MovedException() {
      super("The target's cursor has moved, or its transaction was rolled back");
    }
  }

  public Optional<Cursor> find(DataSource target, String subscription) {
    try (Session session = Session.borrow(target, true, JdbcUrl.SOCKET_TIMEOUT)) {
      return Optional.ofNullable(read(session.sql(), List.of(subscription)).get(subscription))
          .filter(text -> !text.isEmpty())
          .map(Cursor::new);
    } catch (SQLException e) {
      throw new CaptureException(
          Reason.TARGET_UNAVAILABLE,
          "The target's table capture_ledger cannot be read: " + e.getMessage() + ".",
          "Check that this is the sink's database, and that it can be reached.",
          e);
    }
  }

  void createIfMissing(DataSource target) throws SQLException {
    try (Session session = Session.borrow(target, true, JdbcUrl.SOCKET_TIMEOUT)) {
      if (!exists(session.sql())) {
        try {
          session.sql().execute(CREATE);
        } catch (SQLException e) {
          if (!exists(session.sql())) {
            throw e;
          }
        }
      }
    }
  }

  /** Returns the subscriptions' cursors, and makes a row for each that has none. */
  Map<String, String> open(Connection connection, Collection<String> subscriptions)
      throws SQLException {
    Sql sql = new Sql(connection);
    Map<String, String> cursors = read(sql, subscriptions);
    for (String name : subscriptions) {
      if (cursors.putIfAbsent(name, "") == null) {
        String label = (captureName + " / " + name).replaceAll("[^ -~]", "?");
        sql.update("INSERT INTO capture_ledger VALUES (?, ?, ?, ?)", id(name), label, NONE, NONE);
      }
    }
    return cursors;
  }

  /** Locks rows for a transaction, and checks that each is where its move begins. */
  void lock(Connection connection, List<Move> moves, long transaction) throws SQLException {
    for (List<Move> part : Sql.parts(moves)) {
      List<Object> values = new ArrayList<>(List.of(Long.toString(transaction)));
      byId(part)
          .forEach(
              (id, move) -> values.addAll(List.of(id, move.from().isEmpty() ? NONE : move.from())));
      String rows =
          String.join(" OR ", Collections.nCopies(part.size(), "(id = ? AND cursor_text = ?)"));
      expect(connection, "UPDATE capture_ledger SET locked_by = ? WHERE " + rows, values, part);
    }
  }

  /**
   * Moves rows that a transaction has locked. It fails if the server has rolled that transaction
   * back, as MySQL does at a deadlock, and the sink has swallowed the error.
   */
  void move(Connection connection, List<Move> moves, long transaction) throws SQLException {
    for (List<Move> part : Sql.parts(moves)) {
      Map<String, Move> byId = byId(part);
      List<Object> values = new ArrayList<>();
      byId.forEach((id, move) -> values.addAll(List.of(id, move.to())));
      values.addAll(List.of(NONE, Long.toString(transaction)));
      values.addAll(byId.keySet());
      expect(
          connection,
          "UPDATE capture_ledger SET cursor_text = CASE id"
              + " WHEN ? THEN ?".repeat(part.size())
              + " END, locked_by = ? WHERE locked_by = ? AND id IN "
              + Sql.marks(part.size()),
          values,
          part);
    }
  }

  private Map<String, String> read(Sql sql, Collection<String> subscriptions) throws SQLException {
    Map<String, String> cursors = new HashMap<>();
    for (List<String> part : Sql.parts(subscriptions)) {
      Map<String, String> names = new HashMap<>();
      part.forEach(name -> names.put(id(name), name));
      sql.list(
              "SELECT id, cursor_text FROM capture_ledger WHERE id IN " + Sql.marks(names.size()),
              row -> Map.entry(row.getString(1), row.getString(2)),
              names.keySet().toArray())
          .forEach(
              row ->
                  cursors.put(
                      names.get(row.getKey()), row.getValue().equals(NONE) ? "" : row.getValue()));
    }
    return cursors;
  }

  private static void expect(
      Connection connection, String update, List<Object> values, List<Move> moves)
      throws SQLException {
    if (new Sql(connection).update(update, values.toArray()) != moves.size()) {
      throw new MovedException();
    }
  }

  private static boolean exists(Sql sql) {
    try {
      sql.execute("SELECT id FROM capture_ledger WHERE 1 = 0");
      return true;
    } catch (SQLException missing) {
      return false;
    }
  }

  private Map<String, Move> byId(List<Move> moves) {
    Map<String, Move> byId = new TreeMap<>();
    moves.forEach(move -> byId.put(id(move.subscription()), move));
    return byId;
  }

  private String id(String subscription) {
    return Digest.of((captureName + "\0" + subscription).getBytes(UTF_8)).toString();
  }
}
