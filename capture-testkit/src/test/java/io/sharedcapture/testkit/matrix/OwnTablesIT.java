package io.sharedcapture.testkit.matrix;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.values.internal.sql.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The matrix on an application's own tables. */
@Tag("external")
class OwnTablesIT {
  @TempDir Path folder;

  /** Orders with lines, in transactions of changing size, copied by the table sink. */
  static class Shop extends JdbcSinkMatrix {
    @Override
    protected Optional<Scenario> scenario() {
      return Optional.of(
          Scenario.of(
              "order",
              List.of(
                  "CREATE TABLE UPLOADS (code CHAR(9) PRIMARY KEY, state TEXT)",
                  "CREATE TABLE `lines` (code CHAR(9), n INT, PRIMARY KEY (code, n), FOREIGN KEY (code) REFERENCES UPLOADS (code))",
                  "CREATE VIEW recent AS SELECT 1",
                  "INSERT INTO UPLOADS VALUES ('first', NULL)"),
              Shop::order));
    }

    private static void order(Connection source, int number) throws SQLException {
      try (source) {
        new Sql(source).update("INSERT INTO UPLOADS VALUES (?, 'new')", "o" + number);
        for (int line = number; line % 3 != 0; line++) {
          new Sql(source).update("INSERT INTO `lines` VALUES (?, ?)", "o" + number, line);
        }
        source.commit();
      }
    }

    @Override
    protected JdbcSink sink(Target target) {
      return MySqlTableSink.into(target.dataSource());
    }

    @Override
    protected List<Map<String, String>> rows(Target target, TableName table) throws SQLException {
      return target.query("SELECT * FROM " + TableName.quote(table.table()));
    }
  }

  /** Counts rows in PostgreSQL, on a connection of its own. */
  static final class CountsOutsideItsTransaction extends Shop {
    @Override
    protected Optional<Scenario> scenario() {
      return super.scenario()
          .map(
              shop ->
                  shop.subscribing("UPLOADS")
                      .expecting("UPLOADS", "SELECT COUNT(*) AS n FROM UPLOADS"));
    }

    @Override
    protected boolean writesToPostgres() {
      return true;
    }

    @Override
    protected JdbcSink sink(Target target) {
      return JdbcSink.of(
          target.dataSource(),
          (unused, batch) ->
              target.execute(
                  "CREATE TABLE IF NOT EXISTS seen (n INT)",
                  "INSERT INTO seen VALUES (" + List.copyOf(batch.changes()).size() + ")"));
    }

    @Override
    protected List<Map<String, String>> rows(Target target, TableName table) throws SQLException {
      return target.query("SELECT SUM(n) AS n FROM seen");
    }
  }

  @Test
  void theTableSinkPassesTheCasesThatDifferOnSeveralOwnTables() throws Exception {
    play(new Shop(), "load-kills,reload,truncate");
  }

  @Test
  void aSumThatIsKeptOutsideTheTransactionIsCaughtOnPostgres() {
    assertThatThrownBy(() -> play(new CountsOutsideItsTransaction(), "R13-midway"))
        .hasMessageContaining("For UPLOADS, the target lacks 1 rows, such as [{n=");
  }

  private void play(SinkMatrix matrix, String cases) throws Exception {
    try (MatrixRun run = new MatrixRun(matrix, folder)) {
      for (Case each : Case.select(matrix.cases(), cases)) {
        run.run(each);
      }
    }
  }
}
