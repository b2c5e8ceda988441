package io.sharedcapture.testkit.matrix;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.PostgresTableSink;
import io.sharedcapture.source.JdbcSink;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;

/** The sink cases, with the library's table sink for PostgreSQL. */
@Tag("external")
class PostgresMatrixIT extends JdbcSinkMatrix {
  @Override
  protected boolean writesToPostgres() {
    return true;
  }

  @Override
  protected JdbcSink sink(Target target) {
    return PostgresTableSink.into(target.dataSource()).followingSchema();
  }

  @Override
  protected List<Map<String, String>> rows(Target target, TableName table) throws SQLException {
    return target.query("SELECT * FROM " + table.table());
  }
}
