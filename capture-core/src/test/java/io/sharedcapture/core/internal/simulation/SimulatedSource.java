package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.internal.binlog.Binlog;
import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.core.internal.reader.Boundary;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.values.internal.catalog.Lineage;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A source that does random work, and keeps both its binlog and what that means. As MySQL does, it
 * logs a transaction some time before queries see it.
 */
final class SimulatedSource {
  static final List<String> TABLES = List.of("t0", "t1", "t2");

  private static final int KEYS = 12;
  private static final int MOST_COLUMNS = 10;

  final Binlog binlog = new Binlog();
  final List<Fact.Entry> history = new ArrayList<>();

  /**
   * By GTID, the statement of each transaction that is DDL, or prepares or decides an XA
   * transaction.
   */
  final Map<Long, String> statements = new HashMap<>();

  /** Whether it does only what costs no subscription a change. */
  boolean lossless;

  private final Random random;
  private final Branch.Counts reached;
  private final Map<String, Integer> widths = new HashMap<>();
  private final Map<String, NavigableMap<Integer, Map<String, Integer>>> tables = new HashMap<>();
  private final Map<String, List<Fact.Write>> prepared = new TreeMap<>();
  private int committed;
  private long gtid;
  private int value;

  SimulatedSource(Random random, Branch.Counts reached) {
    this.random = random;
    this.reached = reached;
    for (String table : TABLES) {
      widths.put(table, 3);
      tables.put(table, new TreeMap<>());
    }
    record(List.of(), false);
  }

  /** Returns the last entry that queries see. */
  Fact.Entry visible() {
    return history.get(committed);
  }

  /** Commits some of what it has logged. */
  void commitSome() {
    committed += random.nextInt(history.size() - committed);
  }

  Present present() {
    return new Present(binlog.end(), Binlog.SECONDS * 1_000_000 + gtid);
  }

  private NavigableMap<Integer, Map<String, Integer>> rows(String table) {
    return tables.get(table);
  }

  void work() {
    int choice = random.nextInt(lossless ? 99 : 100);
    if (choice < 74) {
      transaction();
    } else if (choice < 91) {
      xa("x" + random.nextInt(2));
    } else if (choice < 97) {
      define(TABLES.get(random.nextInt(TABLES.size())));
    } else if (choice < 99) {
      binlog.rotate();
      record(List.of(), false);
      reached.add(Branch.ROTATION);
    } else {
      boolean incident = random.nextBoolean();
      reached.add(incident ? Branch.INCIDENT : Branch.XA_NEVER_PREPARED);
      log(
          List.of(incident ? Bodies.incident() : Bodies.xa("COMMIT", "old")),
          TABLES.stream().map(Fact.Gap::new).toList());
    }
  }

  /** Returns an intent's boundary, with the definition that its table has now. */
  Boundary boundaryOf(Registration intent) {
    long operation = intent.operation().id();
    return intent.operation().kind() == Registration.Operation.Kind.STOP
        ? new Boundary.Stop(intent.id(), operation, false)
        : new Boundary.Start(
            intent.id(), operation, schema(intent.request().table().table()), 0, Lineage.NONE);
  }

  boolean hasPrepared() {
    return !prepared.isEmpty();
  }

  private void transaction() {
    List<Binlog.Body> events = new ArrayList<>(List.of(Bodies.query("BEGIN")));
    List<Fact.Write> writes = new ArrayList<>();
    List<Integer> savepoints = new ArrayList<>();
    Set<String> partial = new TreeSet<>();
    for (int left = 1 + random.nextInt(random.nextInt(4) == 0 ? 14 : 3); left > 0; left--) {
      int choice = random.nextInt(300);
      if (choice < 40) {
        events.add(Bodies.query("SAVEPOINT `s" + savepoints.size() + "`"));
        savepoints.add(writes.size());
      } else if (choice < 100 && !savepoints.isEmpty()) {
        int savepoint = random.nextInt(savepoints.size());
        events.add(Bodies.query("ROLLBACK TO `S" + savepoint + "`"));
        reached.addIf(savepoints.get(savepoint) < writes.size(), Branch.ROLLBACK_TO_SAVEPOINT);
        writes.subList(savepoints.get(savepoint), writes.size()).clear();
        savepoints.subList(savepoint + 1, savepoints.size()).clear();
      } else if (choice < 299 || lossless) {
        statement(writes, events, true);
      } else {
        statement(writes, events, false).forEach(write -> partial.add(write.table()));
      }
    }
    List<Fact> facts = new ArrayList<>(partial.stream().map(Fact.Gap::new).toList());
    reached.addIf(!partial.isEmpty(), Branch.PARTIAL_IMAGE);
    if (random.nextInt(15) == 0) {
      events.add(Bodies.query("ROLLBACK"));
      reached.add(Branch.ROLLBACK);
    } else {
      events.add(random.nextBoolean() ? Bodies.commit() : Bodies.query("COMMIT"));
      facts.addAll(apply(writes));
    }
    log(events, facts);
  }

  /** Prepares an XA transaction, or decides the one that has this id. */
  private void xa(String xid) {
    List<Fact.Write> writes = prepared.remove(xid);
    if (writes != null && random.nextInt(4) == 0) {
      log(List.of(Bodies.xa("ROLLBACK", xid)), List.of());
      noteXa("ROLLBACK", xid);
    } else if (writes != null) {
      log(List.of(Bodies.xa("COMMIT", xid)), List.of(new Fact.XaCommit(xid, apply(writes))));
      noteXa("COMMIT", xid);
    } else {
      writes = new ArrayList<>();
      List<Binlog.Body> events = new ArrayList<>(List.of(Bodies.xa("START", xid)));
      for (int left = random.nextInt(4); left > 0; left--) {
        statement(writes, events, true);
      }
      boolean onePhase = random.nextInt(5) == 0;
      events.addAll(List.of(Bodies.xa("END", xid), Bodies.xaPrepare(xid, onePhase)));
      if (onePhase) {
        log(events, apply(writes));
      } else {
        prepared.put(xid, writes);
        log(events, List.of(new Fact.XaPrepare(xid)));
        noteXa("START", xid);
      }
    }
  }

  private void noteXa(String verb, String xid) {
    statements.put(
        gtid,
        "XA %s X'%s',X'',1"
            .formatted(verb, HexFormat.of().formatHex(xid.getBytes(StandardCharsets.UTF_8))));
  }

  private void define(String table) {
    if (!lockedKeys(table).isEmpty()) {
      return; // A prepared transaction holds the table's metadata lock.
    }
    int width = widths.get(table);
    int choice = random.nextInt(lossless ? 4 : 9);
    if (choice > 4) {
      migrate(table, width < MOST_COLUMNS ? choice - 5 : 0);
      return;
    } else if (choice < 3 && width < MOST_COLUMNS) {
      widths.put(table, width + 1);
      logDdl(
          "ALTER TABLE " + table + " ADD COLUMN c" + width + " INT", new Fact.ColumnAdded(table));
      return;
    }
    rows(table).clear();
    if (choice < 4) {
      logDdl("TRUNCATE " + table, new Fact.Truncate(table));
    } else {
      widths.put(table, 3);
      logDdl("DROP TABLE " + table, new Fact.Drop(table));
      logDdl(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, c1 INT, c2 INT)",
          new Fact.Stale(table, false, width > 3));
    }
  }

  /** Changes old rows without a row event, or ends every choice of columns. */
  private void migrate(String table, int kind) {
    String column = "c" + widths.get(table);
    if (kind == 0) {
      rows(table).headMap(random.nextInt(KEYS)).clear();
      logDdl("ALTER TABLE " + table + " DROP PARTITION p", new Fact.Stale(table, false, false));
    } else if (kind == 1) {
      fill(table, column);
      logDdl(
          "ALTER TABLE " + table + " ADD " + column + " INT DEFAULT (RAND() * 9)",
          new Fact.Stale(table, true, true));
    } else if (kind == 2) {
      logDdl("CREATE TABLE _%1$s_gho LIKE %1$s".formatted(table));
      logDdl("ALTER TABLE _" + table + "_gho ADD " + column + " INT");
      rows(table).remove(random.nextInt(KEYS));
      fill(table, column);
      logDdl(
          "RENAME TABLE %1$s TO _%1$s_del, _%1$s_gho TO %1$s".formatted(table),
          new Fact.Stale(table, false, true));
    } else {
      logDdl("ALTER TABLE " + table + " RENAME COLUMN c1 TO x", new Fact.Renamed(table));
      logDdl("ALTER TABLE " + table + " RENAME COLUMN x TO c1", new Fact.Renamed(table));
    }
  }

  private void fill(String table, String newColumn) {
    widths.merge(table, 1, Integer::sum);
    rows(table)
        .replaceAll(
            (key, row) -> {
              Map<String, Integer> filled = new TreeMap<>(row);
              filled.put(newColumn, ++value);
              return filled;
            });
  }

  /** Adds a random statement to a transaction, and returns its writes. */
  private List<Fact.Write> statement(
      List<Fact.Write> earlier, List<Binlog.Body> events, boolean fullImage) {
    String table = TABLES.get(random.nextInt(TABLES.size()));
    Map<Integer, Map<String, Integer>> seen = new HashMap<>(rows(table));
    earlier.stream()
        .filter(write -> write.table().equals(table))
        .forEach(write -> write.applyTo(seen));
    Set<Integer> locked = lockedKeys(table);
    ChangeKind kind =
        List.of(
                ChangeKind.INSERT,
                ChangeKind.INSERT,
                ChangeKind.UPDATE,
                ChangeKind.UPDATE,
                ChangeKind.DELETE)
            .get(random.nextInt(5));
    List<Fact.Write> writes = new ArrayList<>();
    for (int left = 1 + random.nextInt(6); left > 0; left--) {
      int from = random.nextInt(KEYS);
      int to = kind == ChangeKind.UPDATE && random.nextInt(3) == 0 ? random.nextInt(KEYS) : from;
      if (!locked.contains(from)
          && !locked.contains(to)
          && seen.containsKey(from) != (kind == ChangeKind.INSERT)
          && (from == to || !seen.containsKey(to))) {
        Fact.Write write =
            new Fact.Write(
                table,
                kind,
                seen.getOrDefault(from, Map.of()),
                kind == ChangeKind.DELETE ? Map.of() : newRow(table, to));
        write.applyTo(seen);
        writes.add(write);
      }
    }
    if (!writes.isEmpty()) {
      events.addAll(Bodies.statement(schema(table), writes, fullImage));
    }
    earlier.addAll(writes);
    return writes;
  }

  private Map<String, Integer> newRow(String table, int key) {
    Map<String, Integer> row = new TreeMap<>(Map.of("id", key));
    for (int column = 1; column < widths.get(table); column++) {
      if (random.nextInt(5) > 0) {
        row.put("c" + column, ++value);
      }
    }
    return row;
  }

  private Set<Integer> lockedKeys(String table) {
    return prepared.values().stream()
        .flatMap(List::stream)
        .filter(write -> write.table().equals(table))
        .flatMap(write -> List.of(write.before(), write.after()).stream())
        .filter(row -> !row.isEmpty())
        .map(row -> row.get("id"))
        .collect(Collectors.toSet());
  }

  private List<Fact.Write> apply(List<Fact.Write> writes) {
    writes.forEach(write -> write.applyTo(rows(write.table())));
    return writes;
  }

  private TableSchema schema(String table) {
    List<Column> columns =
        new ArrayList<>(List.of(Column.builder("id", ColumnType.INT).nullable(false).build()));
    for (int column = 1; column < widths.get(table); column++) {
      columns.add(Column.builder("c" + column, ColumnType.INT).build());
    }
    return TableSchema.of(new TableName("shop", table), columns, "id");
  }

  private void log(List<Binlog.Body> events, List<? extends Fact> facts) {
    binlog.append(Bodies.gtid(++gtid));
    if (events.size() > 1 && random.nextInt(8) == 0) {
      binlog.append(Binlog.compressed(events));
      reached.add(Branch.COMPRESSED_TRANSACTION);
    } else {
      events.forEach(binlog::append);
    }
    record(facts, false);
  }

  /** No query sees a table until DDL has committed, and commits come in the binlog's order. */
  private void logDdl(String statement, Fact... facts) {
    binlog.append(Bodies.gtid(++gtid));
    binlog.append(Bodies.query(statement));
    statements.put(gtid, "use `shop`; " + statement);
    record(List.of(facts), true);
    committed = history.size() - 1;
  }

  private void record(List<? extends Fact> facts, boolean isDdl) {
    Map<String, NavigableMap<Integer, Map<String, Integer>>> copies = new HashMap<>();
    tables.forEach((table, rows) -> copies.put(table, new TreeMap<>(rows)));
    history.add(new Fact.Entry(gtid, binlog.end(), List.copyOf(facts), isDdl, copies));
  }
}
