package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.benchmarks.speed.SinkRun.Way;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The table sink beside plain JDBC, on ten tables: first inserts, then updates and deletes. */
public record SinkBench(Lab lab) {
  static final int TABLES = 10;
  private static final int INSERTS = 1_000_000;
  private static final int MIXED = 200_000;
  static final int PER_TRANSACTION = 100;

  /** One run's log and the database that it is applied to. */
  private record Copy(String storeUrl, String target) {}

  public void run() throws SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, TABLES, "");
    List<Copy> copies = new ArrayList<>();
    for (int i = 0; i < 2 * lab.runs; i++) {
      copies.add(new Copy(lab.subscribedStore(TABLES), lab.state.createDatabase("target")));
      Orders.create(lab.state, copies.get(i).target(), 0, TABLES, "");
    }
    Orders.insert(lab.sourceUrl(), TABLES, 0, INSERTS, PER_TRANSACTION);
    double[] inserts = race(copies, INSERTS, Way.BATCHED_INSERTS);
    Figures.show(
        "Log to table sink, inserts",
        "rows/s",
        INSERTS / inserts[0],
        "plain batched inserts",
        INSERTS / inserts[1]);

    updateAndDelete(INSERTS, MIXED);
    double[] mixed = race(copies, MIXED, Way.ONE_STATEMENT_EACH);
    Figures.show(
        "Log to table sink, updates and deletes",
        "rows/s",
        MIXED / mixed[0],
        "one statement a change",
        MIXED / mixed[1]);
  }

  private double[] race(List<Copy> copies, int changes, Way baseline) {
    copies.forEach(
        copy -> lab.measure(CaptureRun.class, lab.sourceUrl(), copy.storeUrl(), changes));
    return lab.medians(
        run ->
            new double[] {
              apply(copies.get(2 * run), Way.TABLE_SINK), apply(copies.get(2 * run + 1), baseline)
            });
  }

  private double apply(Copy copy, Way way) {
    double seconds =
        lab.measure(SinkRun.class, way, copy.storeUrl(), lab.stateUrl(copy.target()))[0];
    String sum =
        "SELECT CONCAT(COUNT(*), ' ', SUM(CRC32(CONCAT_WS('|', id, customer, state, amount, note, created)))) FROM ";
    for (int number = 0; number < TABLES; number++) {
      String table = "." + Orders.table(number);
      if (!lab.state
          .value(sum + copy.target() + table)
          .equals(lab.source.value(sum + Orders.DATABASE + table))) {
        throw new IllegalStateException(way + " left " + table + " different from the source");
      }
    }
    return seconds;
  }

  /**
   * Four updates to each delete, of random rows, and none twice, so that nothing can be netted out.
   */
  void updateAndDelete(int rows, int changes) throws SQLException {
    Random random = new Random(1);
    List<List<Integer>> ids = Stream.<List<Integer>>generate(ArrayList::new).limit(TABLES).toList();
    IntStream.range(0, rows).forEach(id -> ids.get(id / PER_TRANSACTION % TABLES).add(id));
    ids.forEach(list -> Collections.shuffle(list, random));
    try (Connection connection = lab.source.connect(Orders.DATABASE);
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (int transaction = 0; transaction < changes / PER_TRANSACTION; transaction++) {
        String table = Orders.table(transaction % TABLES);
        List<Integer> own = ids.get(transaction % TABLES);
        int from = transaction / TABLES * PER_TRANSACTION;
        int firstDelete = from + PER_TRANSACTION * 4 / 5;
        statement.execute(
            "UPDATE "
                + table
                + " SET amount = amount + 1, state = 'changed' WHERE id IN "
                + list(own.subList(from, firstDelete)));
        statement.execute(
            "DELETE FROM "
                + table
                + " WHERE id IN "
                + list(own.subList(firstDelete, from + PER_TRANSACTION)));
        connection.commit();
      }
    }
  }

  private static String list(List<Integer> ids) {
    return ids.stream().map(String::valueOf).collect(Collectors.joining(",", "(", ")"));
  }
}
