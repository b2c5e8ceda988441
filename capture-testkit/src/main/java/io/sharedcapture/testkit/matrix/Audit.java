package io.sharedcapture.testkit.matrix;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A table in the target with a line for each change that the sink has taken. It only grows. */
final class Audit {
  static final String TABLE = "matrix_audit";
  static final String NO_ROW = "none";
  static final String CREATE =
      "CREATE TABLE "
          + TABLE
          + " (line SERIAL, id VARCHAR(64) NOT NULL, what VARCHAR(200) NOT NULL)";

  /** A change's id, and the words in which the workload records it too. */
  record Line(String id, String what) {
    boolean isLoad() {
      return what.contains(" " + ChangeKind.LOAD + " ");
    }
  }

  private Audit() {}

  static String describe(String table, ChangeKind kind, String before, String after) {
    return table + " " + kind + " " + before + " > " + after;
  }

  static String describe(Change change) {
    return describe(
        change.table().table(), change.kind(), row(change.before()), row(change.after()));
  }

  /** Describes a change of any table. Nothing but its id tells it from every other. */
  static String identify(Change change) {
    return change.table().table() + " " + change.kind() + " " + change.id();
  }

  static boolean concerns(String what, String table) {
    return what.startsWith(table + " ");
  }

  static String row(int id, int revision) {
    return id + "r" + revision;
  }

  private static String row(@Nullable Row row) {
    return row == null
        ? NO_ROW
        : row(
            Objects.requireNonNull(row.getInt("id")),
            Objects.requireNonNull(row.getInt("revision")));
  }

  static void append(Connection connection, List<Change> changes, Function<Change, String> words)
      throws SQLException {
    String rows = String.join(", ", Collections.nCopies(changes.size(), "(?, ?)"));
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO " + TABLE + " (id, what) VALUES " + rows)) {
      int place = 0;
      for (Change change : changes) {
        insert.setString(++place, change.id());
        insert.setString(++place, words.apply(change));
      }
      insert.executeUpdate();
    }
  }

  static List<Line> read(Target target) throws SQLException {
    return target.query("SELECT id, what FROM " + TABLE + " ORDER BY line").stream()
        .map(row -> new Line(Objects.toString(row.get("id")), Objects.toString(row.get("what"))))
        .toList();
  }
}
