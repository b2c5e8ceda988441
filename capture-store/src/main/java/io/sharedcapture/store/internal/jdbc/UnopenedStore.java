package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Looks at the place where a store is or would be, and writes nothing there. */
public final class UnopenedStore {
  private UnopenedStore() {}

  /** Returns the names of its captures, of which a missing database has none. */
  public static List<String> captureNames(JdbcUrl url) {
    StoreFormat.requireName(url.database());
    try (Connection connection = url.connect()) {
      return StoreFormat.captureNames(new Sql(connection));
    } catch (SQLException e) {
      if (SqlErrors.isMissing(e)) {
        return List.of();
      }
      throw StoreConnections.failure(e);
    }
  }

  /** Fails as opening and using the store would, and otherwise runs work on its server. */
  public static <T> T inspect(JdbcUrl url, Sql.Work<T> work) {
    String root = TableName.quote(StoreFormat.requireName(url.database())) + ".capture_root";
    try (Connection connection = url.with("dbname", "").connect()) {
      Sql sql = new Sql(connection);
      sql.rehearse("UPDATE " + root + " SET capture = capture WHERE FALSE");
      if (sql.rehearseWrites(root)) {
        connection.setCatalog(url.database());
        StoreFormat.found(sql);
      }
      return work.run(sql);
    } catch (SQLException e) {
      throw StoreConnections.failure(e);
    }
  }
}
