package io.sharedcapture.benchmarks.speed;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/**
 * SQL jobs that read every column of a table and keep nothing, each on a cluster of two slots in
 * this JVM.
 */
public final class FlinkJobs {
  static final String RUNNING = "running";

  private static final String COLUMNS =
      "(id BIGINT, customer INT, state STRING, amount DECIMAL(12, 2), note STRING, created TIMESTAMP(6), PRIMARY KEY (id) NOT ENFORCED)";
  private static final LongAdder ROWS = new LongAdder();

  private FlinkJobs() {}

  /** Counts the rows that pass. */
  public static final class Counted extends ScalarFunction {
    private static final long serialVersionUID = 1;

    public boolean eval(Long unused) {
      ROWS.increment();
      return true;
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }
  }

  /**
   * Takes the rows to wait for, a folder for checkpoints, and each job's connector options. Reports
   * the seconds from when the last job runs to the last row, and leaves the jobs running.
   */
  public static void main(String[] arguments) {
    long wanted = Long.parseLong(arguments[0]);
    List<JobClient> jobs =
        Stream.of(arguments).skip(2).map(options -> submit(arguments[1], options)).toList();
    Figures.await(
        () -> jobs.stream().allMatch(job -> job.getJobStatus().join() == JobStatus.RUNNING));
    long began = System.nanoTime();
    System.out.println(RUNNING);
    List<CompletableFuture<?>> ends =
        jobs.stream().<CompletableFuture<?>>map(JobClient::getJobExecutionResult).toList();
    Figures.await(() -> ROWS.sum() >= wanted || ends.stream().anyMatch(CompletableFuture::isDone));
    double seconds = Figures.secondsSince(began);
    ends.forEach(end -> end.getNow(null));
    Figures.expect("rows in the jobs", ROWS.doubleValue(), (double) wanted);
    System.out.println(Figures.PREFIX + seconds);
  }

  private static JobClient submit(String checkpoints, String options) {
    TableEnvironment tables =
        TableEnvironment.create(
            Configuration.fromMap(
                Map.of(
                    "parallelism.default", "2",
                    "execution.checkpointing.interval", "10 s",
                    "execution.checkpointing.dir", checkpoints,
                    "restart-strategy.type", "none")));
    tables.createTemporarySystemFunction("counted", Counted.class);
    tables.executeSql("CREATE TABLE orders " + COLUMNS + " WITH (" + options + ")");
    tables.executeSql("CREATE TABLE nowhere " + COLUMNS + " WITH ('connector' = 'blackhole')");
    return tables
        .executeSql("INSERT INTO nowhere SELECT * FROM orders WHERE counted(id)")
        .getJobClient()
        .orElseThrow();
  }
}
