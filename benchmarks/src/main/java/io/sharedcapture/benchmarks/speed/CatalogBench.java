package io.sharedcapture.benchmarks.speed;

import java.sql.SQLException;

/** Start-up and heap with ten subscriptions, in a catalog of 100 tables and in a large one. */
public record CatalogBench(Lab lab) {
  private static final int SMALL = 100;

  public void run(int large) throws SQLException {
    grow(lab, 0, SMALL);
    double[] small = measure();
    grow(lab, SMALL, large);
    double[] big = measure();
    String tables = "%,d tables".formatted(large);
    Figures.show("Start with 10 subscriptions, " + tables, "s", big[1], "100 tables", small[1]);
    Figures.show("Heap with 10 subscriptions, " + tables, "MB", big[2], "100 tables", small[2]);
  }

  /** Adds tables the quickest way: in the system tablespace, and without redo. */
  static void grow(Lab lab, int from, int to) throws SQLException {
    lab.source.execute("ALTER INSTANCE DISABLE INNODB REDO_LOG");
    Orders.create(lab.source, Orders.DATABASE, from, to, " TABLESPACE innodb_system");
    lab.source.execute("ALTER INSTANCE ENABLE INNODB REDO_LOG");
  }

  private double[] measure() {
    return lab.medians(run -> CaptureRun.capture(lab, lab.subscribedStore(10), 0));
  }
}
