package io.sharedcapture.testkit.matrix;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.Checkpoint;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * A JUnit class that runs a sink through the fault cases that bear on it, each as a test of the
 * case's name. Extend {@link CallbackSinkMatrix} or {@link JdbcSinkMatrix}.
 *
 * <p>The sink runs in child JVMs that get SIGKILL. Each makes its own instance of your class, with
 * its constructor without parameters, so the sink and the test share nothing but the {@link
 * Target}.
 *
 * <p>Without a {@link #scenario} of your own, the sink is given an initial load and then changes of
 * seven tables, {@code t1} to {@code t7}, with the columns {@code id INT} (the key), {@code name
 * VARCHAR(40)}, {@code amount DECIMAL(12,2)}, {@code note MEDIUMTEXT} (nullable), {@code due DATE}
 * and {@code revision INT}.
 *
 * <p>{@code -Dsharedcapture.matrix.cases=R13,target-*} selects cases. The report, and the evidence
 * of each failed case, go to {@code target/fault-matrix}, or to {@code
 * -Dsharedcapture.matrix.folder}.
 */
public abstract sealed class SinkMatrix permits CallbackSinkMatrix, JdbcSinkMatrix {
  SinkMatrix() {}

  /**
   * Reads back, in the test's JVM, all rows that the target holds for a source table, in any order.
   * Values are compared with the source's by their {@code toString}; a missing one counts as NULL.
   */
  protected abstract List<? extends Map<String, ? extends @Nullable Object>> rows(
      Target target, TableName table) throws Exception;

  /** Returns what the sink is held to. */
  protected abstract Promise promise();

  /** Makes the host's checkpoint code, in the child JVM. By default the store keeps the cursors. */
  protected Optional<Checkpoint> checkpoint(Target target) throws Exception {
    return Optional.empty();
  }

  /**
   * Says whether the sink keeps the tables' rows, and so must lose those that a reload lacks or a
   * truncate removes. A sink that only appends returns false, which leaves out those two cases.
   */
  protected boolean keepsRows() {
    return true;
  }

  /**
   * Gives your application's tables and writes. It is called in the test's JVM and in each child.
   */
  protected Optional<Scenario> scenario() {
    return Optional.empty();
  }

  /** Says whether {@link Target#dataSource} is a PostgreSQL database rather than a MySQL one. */
  protected boolean writesToPostgres() {
    return false;
  }

  /** Gives JUnit the selected cases, which run one after another on servers of their own. */
  @TestFactory
  public final Stream<DynamicTest> faultMatrix() {
    List<Case> selected =
        Arrangement.arrange(
            Case.select(cases(), System.getProperty(Case.SELECTION, "*")),
            System.getProperty(Arrangement.SELECTION, usualArrangement()));
    MatrixRun run = new MatrixRun(this);
    // Surefire names a test for its source if that is a method, and for itself if it is a file.
    URI report = run.reportFile().toUri();
    return selected.stream()
        .map(each -> DynamicTest.dynamicTest(each.title(), report, () -> run.run(each)))
        .onClose(run::close);
  }

  List<Case> cases() {
    return Stream.concat(
            SinkCases.all().stream(), keepsRows() ? RemovalCases.all().stream() : Stream.empty())
        .filter(each -> loads() || !each.name().startsWith("load-"))
        .toList();
  }

  boolean loads() {
    return scenario().map(own -> own.loads).orElse(true);
  }

  String usualArrangement() {
    return Arrangement.TWO_SERVERS.toString();
  }

  /** Whether the target's first rows are copied to it in SQL, rather than by an initial load. */
  boolean copiesBaseline() {
    return false;
  }
}
