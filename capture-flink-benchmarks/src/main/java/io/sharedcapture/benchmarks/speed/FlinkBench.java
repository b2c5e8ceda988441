package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.testkit.internal.fault.ChildJvm;
import java.io.File;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code ./run bench-flink}. */
@Command(
    name = "bench-flink",
    mixinStandardHelpOptions = true,
    description =
        "Runs one SQL job on this library's connector and on Flink CDC's, each run in a new JVM, and reports medians.")
public final class FlinkBench implements Callable<Integer> {
  private static final String BASELINE = "Flink CDC";
  private static final int JOBS = 5;

  @Option(names = "--runs", description = "Runs of each measurement (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  @Option(
      names = "--rows",
      description = "Rows in the table and in the backlog (default: ${DEFAULT-VALUE}).")
  int rows = 2_000_000;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new FlinkBench()).execute(arguments));
  }

  @Override
  public Integer call() throws IOException, SQLException {
    try (Lab lab = Lab.open(runs, List.of())) {
      Orders.create(lab.source, Orders.DATABASE, 0, 2, "");
      backlog(lab);
      load(lab);
      connections(lab);
    }
    return 0;
  }

  /** Both stand before the same inserts, and the capture starts only when the job runs. */
  private void backlog(Lab lab) throws SQLException {
    List<String> keeping = subscribedStores(lab, CaptureProcess.SUBSCRIBE);
    List<String> passing = subscribedStores(lab, CaptureProcess.SUBSCRIBE_TO_CHANGES);
    String place = placeOf(lab);
    Orders.insert(lab.sourceUrl(), 1, 0, rows, 100);
    double[] seconds =
        lab.medians(
            run ->
                new double[] {
                  catchUp(lab, keeping.get(run), ""),
                  catchUp(lab, passing.get(run), ", 'changes-only' = 'true'"),
                  baseline(lab, place)
                });
    show("A backlog of inserts through one job", new double[] {seconds[0], seconds[2]});
    show("The same with changes-only", new double[] {seconds[1], seconds[2]});
  }

  private List<String> subscribedStores(Lab lab, String how) {
    List<String> stores = Stream.generate(() -> newStore(lab)).limit(runs).toList();
    for (String store : stores) {
      try (ChildJvm capture = capture(lab, store)) {
        order(capture, CaptureProcess.START);
        order(capture, how);
      }
    }
    return stores;
  }

  private double catchUp(Lab lab, String store, String moreOptions) {
    try (ChildJvm capture = capture(lab, store);
        ChildJvm job = jobs(lab, rows, List.of(ours(store, "t0", "t0") + moreOptions))) {
      capture.send(CaptureProcess.START);
      return secondsOf(job);
    }
  }

  private void load(Lab lab) {
    show(
        "The table's load through one job",
        lab.medians(
            run -> {
              String store = newStore(lab);
              double seconds;
              try (ChildJvm capture = capture(lab, store)) {
                order(capture, CaptureProcess.START);
                try (ChildJvm job = jobs(lab, rows, List.of(ours(store, "t0", "t0")))) {
                  seconds = secondsOf(job);
                }
              }
              return new double[] {seconds, baseline(lab, "")};
            }));
  }

  private void connections(Lab lab) {
    String place = placeOf(lab);
    lab.source.execute("INSERT INTO " + Orders.DATABASE + ".t1 VALUES " + new Orders(0).values(0));
    String store = newStore(lab);
    String since = lab.source.value("SELECT CONNECTION_ID()");
    double ours;
    try (ChildJvm capture = capture(lab, store)) {
      order(capture, CaptureProcess.START);
      ours = dumps(lab, since, job -> ours(store, "job" + job, "t1"));
    }
    double theirs =
        dumps(
            lab, lab.source.value("SELECT CONNECTION_ID()"), job -> theirs(lab, job, "t1") + place);
    Figures.show("Binlog connections for five jobs", "", ours, BASELINE, theirs);
  }

  /**
   * Counts the binlog connections that are newer than one, once each job has had the table's one
   * row.
   */
  private static double dumps(Lab lab, String since, IntFunction<String> options) {
    try (ChildJvm jobs = jobs(lab, JOBS, IntStream.range(0, JOBS).mapToObj(options).toList())) {
      secondsOf(jobs);
      return Double.parseDouble(
          lab.source.value(
              "SELECT COUNT(*) FROM performance_schema.processlist WHERE command LIKE 'Binlog Dump%' AND id > "
                  + since));
    }
  }

  private double baseline(Lab lab, String place) {
    try (ChildJvm job = jobs(lab, rows, List.of(theirs(lab, 0, "t0") + place))) {
      return secondsOf(job);
    }
  }

  private void show(String work, double[] seconds) {
    Figures.show(work, "rows/s", rows / seconds[0], BASELINE, rows / seconds[1]);
  }

  private static String ours(String store, String subscription, String table) {
    return "'connector' = 'shared-capture', 'url' = '%s', 'capture' = 'bench', 'subscription' = '%s', 'table' = '%s.%s'"
        .formatted(store, subscription, Orders.DATABASE, table);
  }

  private static String theirs(Lab lab, int job, String table) {
    return """
        'connector' = 'mysql-cdc', 'hostname' = '127.0.0.1', 'port' = '%d', 'username' = 'root', 'password' = '',
        'database-name' = '%s', 'table-name' = '%s', 'server-id' = '7%d00-7%4$d99',
        'jdbc.properties.useSSL' = 'false', 'jdbc.properties.queryInterceptors' = '%s'"""
        .formatted(lab.source.port(), Orders.DATABASE, table, job, MasterStatus.class.getName());
  }

  /** Returns the options that start Flink CDC where the binlog now ends. */
  private static String placeOf(Lab lab) {
    List<List<@Nullable String>> files = lab.source.query("SHOW BINARY LOGS");
    List<@Nullable String> last = files.get(files.size() - 1);
    return ", 'scan.startup.mode' = 'specific-offset', 'scan.startup.specific-offset.file' = '%s', 'scan.startup.specific-offset.pos' = '%s'"
        .formatted(last.get(0), last.get(1));
  }

  private static String newStore(Lab lab) {
    return lab.stateUrl(lab.state.createDatabase("store"));
  }

  private static ChildJvm capture(Lab lab, String store) {
    return start(lab, "flink-.*", CaptureProcess.class, List.of(lab.sourceUrl(), store));
  }

  private static void order(ChildJvm capture, String order) {
    capture.send(order);
    capture.awaitLine(order);
  }

  /** Returns once the jobs run. */
  private static ChildJvm jobs(Lab lab, int rows, List<String> options) {
    String checkpoints = lab.folder.resolve("checkpoints").toUri().toString();
    List<String> arguments =
        Stream.concat(Stream.of(String.valueOf(rows), checkpoints), options.stream()).toList();
    ChildJvm jobs =
        start(lab, "(debezium|kafka|connect|mysql-binlog)-.*", FlinkJobs.class, arguments);
    jobs.awaitLine(FlinkJobs.RUNNING, Lab.PATIENCE);
    return jobs;
  }

  private static double secondsOf(ChildJvm jobs) {
    return Figures.parse(jobs.awaitLine(Figures.PREFIX, Lab.PATIENCE))[0];
  }

  /** Flink CDC holds a Debezium of its own, so each JVM must go without one of the two. */
  private static ChildJvm start(
      Lab lab, String jarsLeftOut, Class<?> main, List<String> arguments) {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !new File(entry).getName().matches(jarsLeftOut))
            .collect(Collectors.joining(File.pathSeparator));
    return lab.start(
        List.of(
            "-cp",
            classPath,
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.util=ALL-UNNAMED"),
        main,
        arguments.toArray());
  }
}
