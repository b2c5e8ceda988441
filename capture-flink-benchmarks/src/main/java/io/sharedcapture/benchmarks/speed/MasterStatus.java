package io.sharedcapture.benchmarks.speed;

import com.mysql.cj.MysqlConnection;
import com.mysql.cj.Query;
import com.mysql.cj.interceptors.QueryInterceptor;
import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.Resultset;
import com.mysql.cj.protocol.ServerSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers Flink CDC's {@code SHOW MASTER STATUS}, which MySQL 8.4 renamed. */
@SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
public final class MasterStatus implements QueryInterceptor {
  private @Nullable MysqlConnection connection;

  @Override
  public QueryInterceptor init(MysqlConnection opened, Properties settings, Log log) {
    connection = opened;
    return this;
  }

  @Override
  public <T extends Resultset> @Nullable T preProcess(Supplier<String> sql, Query query) {
    if (connection == null
        || !"SHOW MASTER STATUS".equalsIgnoreCase(sql.get())
        || !connection.getSession().versionMeetsMinimum(8, 4, 0)) {
      return null;
    }
    try {
      return (T) ((Connection) connection).createStatement().executeQuery("SHOW BINARY LOG STATUS");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public <T extends Resultset> @Nullable T postProcess(
      Supplier<String> sql, Query query, T result, ServerSession session) {
    return null;
  }

  @Override
  public boolean executeTopLevelOnly() {
    return true;
  }

  @Override
  public void destroy() {}
}
