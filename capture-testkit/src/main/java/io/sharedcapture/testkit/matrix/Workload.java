package io.sharedcapture.testkit.matrix;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.change.ChangeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The application on the source: the fixture, and a record of each change that it commits. No key
 * is used twice and each update counts up its row's revision, so no two changes look alike.
 */
final class Workload implements Writes {
  static final List<String> TABLES = List.of("t1", "t2", "t3", "t4", "t5", "t6", "t7");

  private static final int BASELINE_ROWS = 4;

  private final Database source;
  private final Map<String, NavigableMap<Integer, Integer>> revisions = new HashMap<>();
  private final Map<String, List<Map<String, @Nullable String>>> lastRows = new HashMap<>();
  private final List<String> committed = new ArrayList<>();
  private int lastId = BASELINE_ROWS;

  Workload(Database source) {
    this.source = source;
    createBaseline(source);
    for (String table : TABLES) {
      NavigableMap<Integer, Integer> rows = new TreeMap<>();
      IntStream.rangeClosed(1, BASELINE_ROWS).forEach(id -> rows.put(id, 0));
      revisions.put(table, rows);
    }
  }

  /** Creates the seven tables with their first four rows. */
  static void createBaseline(Database database) {
    String rows =
        IntStream.rangeClosed(1, BASELINE_ROWS)
            .mapToObj(id -> values(id, id % 2 == 0 ? "NULL" : "''"))
            .collect(joining(", "));
    for (String table : TABLES) {
      database.execute(
          "CREATE TABLE "
              + table
              + """
               (id INT PRIMARY KEY, name VARCHAR(40) NOT NULL, amount DECIMAL(12,2) NOT NULL,
               note MEDIUMTEXT, due DATE NOT NULL, revision INT NOT NULL)""",
          "INSERT INTO " + table + " VALUES " + rows);
    }
  }

  synchronized void commit(Consumer<Transaction> work) {
    Transaction transaction = new Transaction();
    transaction.statements.add("START TRANSACTION");
    work.accept(transaction);
    transaction.statements.add("COMMIT");
    source.execute(transaction.statements);
    committed.addAll(transaction.changes);
  }

  /**
   * Commits, for each table, one transaction with an update, a key change, a delete and an insert.
   */
  void mix(String... tables) {
    for (String table : tables) {
      commit(
          transaction -> {
            List<Integer> ids = transaction.ids(table);
            transaction.update(table, ids.get(0));
            transaction.move(table, ids.get(1));
            transaction.delete(table, ids.get(2));
            transaction.insert(table, 1, "'mixed'");
          });
    }
  }

  /**
   * Prepares an XA transaction, and returns what commits it. Nothing else may touch its rows
   * meanwhile.
   */
  synchronized Runnable prepare(String name, Consumer<Transaction> work) {
    String xid = "'" + source.name() + name + "'";
    Transaction transaction = new Transaction();
    transaction.statements.add("XA START " + xid);
    work.accept(transaction);
    transaction.statements.addAll(List.of("XA END " + xid, "XA PREPARE " + xid));
    source.execute(transaction.statements);
    return () -> {
      source.execute("XA COMMIT " + xid);
      synchronized (this) {
        committed.addAll(transaction.changes);
      }
    };
  }

  void mixAll() {
    mix(TABLES.toArray(String[]::new));
  }

  @Override
  public List<String> tables() {
    return TABLES;
  }

  @Override
  public List<String> written() {
    return List.of("t1");
  }

  @Override
  public void once() {
    mix("t1");
  }

  @Override
  public void least() {
    commit(transaction -> transaction.move("t1", transaction.ids("t1").get(0)));
  }

  @Override
  public void several() {
    commit(
        transaction -> {
          transaction.updateAll("t1");
          transaction.move("t1", transaction.ids("t1").get(0));
          transaction.updateAll("t2");
        });
  }

  @Override
  public void everywhere() {
    mixAll();
  }

  /** Commits changes that no consumer may get, since they lie outside its subscription's range. */
  synchronized void unseen(Runnable work) {
    int before = committed.size();
    work.run();
    committed.subList(before, committed.size()).clear();
  }

  /**
   * Commits two changes that cancel out and that no consumer may get, as only the audit can tell.
   */
  synchronized void flicker(String table) {
    unseen(
        () -> {
          commit(transaction -> transaction.insert(table, 1, "'between'"));
          commit(transaction -> transaction.delete(table, lastId));
        });
  }

  @Override
  public synchronized void deleteUnlogged(String table) {
    Integer id = Objects.requireNonNull(revisions.get(table)).pollFirstEntry().getKey();
    source
        .servers()
        .executeUnlogged("DELETE FROM " + source.name() + "." + table + " WHERE id = " + id);
  }

  @Override
  public synchronized void truncate(String table) {
    Objects.requireNonNull(revisions.get(table)).clear();
    source.execute("TRUNCATE TABLE " + table);
  }

  /** Says that a table's target stays at its present rows, whatever the source does next. */
  synchronized void pin(String table) {
    lastRows.put(table, expectedRows(table));
  }

  @Override
  public synchronized List<Map<String, @Nullable String>> expectedRows(String table) {
    return Objects.requireNonNullElseGet(
        lastRows.get(table), () -> source.rows("SELECT * FROM " + table));
  }

  /** Returns every change that consumers should get, in commit order and in the audit's words. */
  synchronized List<String> committed() {
    return List.copyOf(committed);
  }

  private static String values(int id, String note) {
    return "(%1$s, 'O''Neil \u00e9\ud83d\ude00 %1$s', %1$s.25, %2$s, '2024-02-29', 0)"
        .formatted(id, note);
  }

  /** The statements of one source transaction. */
  final class Transaction {
    private static final String TOUCH =
        " SET revision = revision + 1, amount = amount - 0.75, due = due + INTERVAL 1 DAY,"
            + " note = IF(note IS NULL, 'touched', NULL)";

    private final List<String> statements = new ArrayList<>();
    private final List<String> changes = new ArrayList<>();

    /** Returns the table's keys as they are at this point, in ascending order. */
    List<Integer> ids(String table) {
      return List.copyOf(rows(table).keySet());
    }

    /** Inserts rows in one statement, with an SQL expression as their note. */
    void insert(String table, int count, String note) {
      List<String> values = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        int id = ++lastId;
        rows(table).put(id, 0);
        values.add(values(id, note));
        changes.add(Audit.describe(table, ChangeKind.INSERT, Audit.NO_ROW, Audit.row(id, 0)));
      }
      statements.add(
          "INSERT INTO "
              + table
              + " (id, name, amount, note, due, revision) VALUES "
              + String.join(", ", values));
    }

    void update(String table, int id) {
      statements.add("UPDATE " + table + TOUCH + " WHERE id = " + id);
      updated(table, id, id);
    }

    void updateAll(String table) {
      statements.add("UPDATE " + table + TOUCH + " ORDER BY id");
      ids(table).forEach(id -> updated(table, id, id));
    }

    /** Gives a row a key above or below all others, so that it can cross a load either way. */
    void move(String table, int id) {
      int next = ++lastId % 3 == 0 ? -lastId : lastId;
      statements.add("UPDATE " + table + TOUCH + ", id = " + next + " WHERE id = " + id);
      updated(table, id, next);
    }

    void delete(String table, int id) {
      statements.add("DELETE FROM " + table + " WHERE id = " + id);
      changes.add(
          Audit.describe(table, ChangeKind.DELETE, Audit.row(id, remove(table, id)), Audit.NO_ROW));
    }

    private void updated(String table, int id, int next) {
      int revision = remove(table, id);
      rows(table).put(next, revision + 1);
      changes.add(
          Audit.describe(
              table, ChangeKind.UPDATE, Audit.row(id, revision), Audit.row(next, revision + 1)));
    }

    private int remove(String table, int id) {
      return Objects.requireNonNull(rows(table).remove(id));
    }

    private NavigableMap<Integer, Integer> rows(String table) {
      return Objects.requireNonNull(revisions.get(table));
    }
  }
}
