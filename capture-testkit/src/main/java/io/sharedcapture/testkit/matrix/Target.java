package io.sharedcapture.testkit.matrix;

import io.sharedcapture.values.internal.sql.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Where a sink writes during one case. It is empty at first, and outlasts every kill.
 *
 * @param name unique among the cases of a run; use it to name an index or a topic elsewhere
 * @param folder a folder for a sink or a checkpoint that keeps files
 * @param dataSource a MySQL or PostgreSQL database of that name. The sink's connections to it are
 *     disturbed
 */
public record Target(String name, Path folder, DataSource dataSource) {
  /** Runs statements on the database, such as a {@code CREATE TABLE IF NOT EXISTS} for the sink. */
  public void execute(String... statements) throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      for (String statement : statements) {
        new Sql(connection).execute(statement);
      }
    }
  }

  /** Runs a query on the database, and returns each row's values as text, by column label. */
  public List<Map<String, @Nullable String>> query(String sql) throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      return Database.rows(connection, sql);
    }
  }
}
