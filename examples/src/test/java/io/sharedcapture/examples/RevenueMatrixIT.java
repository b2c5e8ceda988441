package io.sharedcapture.examples;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.testkit.matrix.JdbcSinkMatrix;
import io.sharedcapture.testkit.matrix.Scenario;
import io.sharedcapture.testkit.matrix.Target;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;

@Tag("external")
class RevenueMatrixIT extends JdbcSinkMatrix {
  @Override
  protected Optional<Scenario> scenario() {
    List<String> tables =
        List.of("CREATE TABLE orders (id SERIAL, customer INT, amount DECIMAL(8, 2))");
    Scenario.Writer sales =
        (source, n) -> {
          try (Statement sql = source.createStatement()) {
            sql.execute("INSERT INTO orders (customer, amount) VALUES (" + n % 3 + ", 9.50)");
            sql.execute("UPDATE orders SET amount = amount + 1 WHERE customer = 1");
          }
        };
    String sums = "SELECT customer, SUM(amount) AS total FROM orders GROUP BY customer";
    return Optional.of(Scenario.of("shop", tables, sales).changesOnly().expecting("orders", sums));
  }

  @Override
  protected boolean writesToPostgres() {
    return true;
  }

  @Override
  protected JdbcSink sink(Target target) throws SQLException {
    target.execute(PostgresRevenue.TABLE);
    return PostgresRevenue.into(target.dataSource());
  }

  @Override
  protected List<Map<String, String>> rows(Target target, TableName table) throws SQLException {
    return target.query("SELECT * FROM revenue");
  }

  @Override
  protected boolean keepsRows() {
    return false;
  }
}
