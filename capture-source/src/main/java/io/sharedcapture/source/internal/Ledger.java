package io.sharedcapture.source.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.internal.Delivery.Move;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.values.internal.Parts;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Session;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cursors in a target, in SQL that any database takes. A row's id is a hash of the capture's
 * and the subscription's names, so that the target's collation and character set do not matter.
 */
public record Ledger(String captureName) {
  private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);
  private static final String NONE = "none";

  /** More than a pool has, so that one call gets past all of its stale connections. */
  private static final int MOST_STALE_CONNECTIONS = 64;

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

  /**
   * Returns the subscriptions' cursors, and makes the table and a row for each if they are missing.
   *
   * <p>When the target's address has moved, its pool still holds connections to the old server,
   * which is read-only. They are cut here, so that the pool makes new ones.
   */
  Map<String, String> open(DataSource target, Collection<String> subscriptions, long token)
      throws SQLException {
    for (int stale = 0; ; stale++) {
      try (Session session = Session.borrow(target, true, JdbcUrl.SOCKET_TIMEOUT)) {
        try {
          return open(session.sql(), subscriptions, token);
        } catch (SQLException e) {
          if (!SqlErrors.isReadOnly(e) || stale == MOST_STALE_CONNECTIONS) {
            throw e;
          }
          session.abort();
        }
      }
    }
  }

  private Map<String, String> open(Sql sql, Collection<String> subscriptions, long token)
      throws SQLException {
    boolean mysql =
        sql.connection().getMetaData().getDatabaseProductName().matches("MySQL|MariaDB");
    if (!exists(sql)) {
      try {
        sql.execute(CREATE + (mysql ? " ENGINE = InnoDB" : ""));
      } catch (SQLException e) {
        if (!exists(sql)) {
          throw e;
        }
      }
    }
    if (mysql) {
      makeTransactional(sql);
    }
    // It writes nothing, and fails where nothing can be written.
    sql.update("UPDATE capture_ledger SET locked_by = ? WHERE id = ?", NONE, NONE);
    Map<String, String> cursors = read(sql, subscriptions);
    List<String> missing =
        subscriptions.stream().filter(name -> !cursors.containsKey(name)).toList();
    if (!missing.isEmpty()) {
      String signature = signature(token);
      sql.connection().setAutoCommit(false);
      try {
        for (String name : missing) {
          String label = label(name) + signature;
          sql.update(
              "INSERT INTO capture_ledger (id, label, cursor_text, locked_by) VALUES (?, ?, ?, ?)",
              id(name),
              label,
              NONE,
              NONE);
          cursors.put(name, "");
        }
        sql.connection().commit();
      } finally {
        sql.connection().rollback();
        sql.connection().setAutoCommit(true);
      }
    }
    return cursors;
  }

  /** In any other engine the cursor would move although the sink's work is rolled back. */
  private static void makeTransactional(Sql sql) throws SQLException {
    String other =
        """
        SELECT COUNT(*) FROM information_schema.tables t JOIN information_schema.engines e USING (engine)
        WHERE t.table_schema = DATABASE() AND t.table_name = 'capture_ledger' AND e.transactions <> 'YES'""";
    if (sql.number(other) == 0) {
      return;
    }
    String convert = "ALTER TABLE capture_ledger ENGINE = InnoDB";
    try {
      sql.execute(convert);
    } catch (SQLException e) {
      throw new CaptureException(
          Reason.TARGET_UNFIT,
          "The target's table capture_ledger has no transactions, and converting it failed. Run there: "
              + convert
              + ".",
          "The consumer then goes on.",
          e);
    }
    LOG.warn(
        "The target's table capture_ledger had no transactions, and is now InnoDB. A failure before now"
            + " may have lost a change: compare the target with its source, or reload.");
  }

  /** Locks rows for a transaction, and checks that each is where its move begins. */
  void lock(Connection connection, List<Move> moves, long transaction) throws SQLException {
    for (List<Move> part : Parts.of(moves)) {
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
    for (List<Move> part : Parts.of(moves)) {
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

  /**
   * Puts a capture's signature on the rows that these moves give to another subscription. A
   * namesake in another store may have made them, and its removal must then leave them.
   */
  void sign(Connection connection, List<Move> moves, long captureToken) throws SQLException {
    for (Move move : moves) {
      if (changesHands(move)) {
        new Sql(connection)
            .update(
                "UPDATE capture_ledger SET label = ? WHERE id = ?",
                label(move.subscription()) + signature(captureToken),
                id(move.subscription()));
      }
    }
  }

  private static boolean changesHands(Move move) {
    try {
      return Bookmark.parse(move.from()).subscription() != Bookmark.parse(move.to()).subscription();
    } catch (CaptureException hadNoCursor) {
      return true;
    }
  }

  private Map<String, String> read(Sql sql, Collection<String> subscriptions) throws SQLException {
    Map<String, String> cursors = new HashMap<>();
    for (List<String> part : Parts.of(subscriptions)) {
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

  String label(String subscription) {
    return (captureName + " / " + subscription).replaceAll("[^ -~]", "?");
  }

  /** Ends the label of a row, to tell a capture from its namesakes in other stores. */
  static String signature(long captureToken) {
    return " #" + Long.toHexString(captureToken);
  }

  String id(String subscription) {
    return Digest.of((captureName + "\0" + subscription).getBytes(UTF_8)).toString();
  }
}
