package io.sharedcapture.store.internal.jdbc;

import com.mysql.cj.jdbc.MysqlDataSource;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.SessionSettings;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Opens the connections of the store's own pool, and keeps them all on one server. When a new one
 * reaches another, as after a switchover that leaves the old primary up, the older ones are cut: a
 * lease there would guard a copy of the store that nobody else reads.
 */
final class PoolFeed extends MysqlDataSource {
  private static final long serialVersionUID = 1;

  private final transient JdbcUrl address;
  private final transient List<Connection> open = new ArrayList<>();
  private String server = "";
  private volatile @Nullable String source;

  PoolFeed(JdbcUrl url) {
    // The driver then scans each statement's text only once.
    this.address =
        url.with("cachePrepStmts", "true")
            .with("prepStmtCacheSize", "100")
            .with("prepStmtCacheSqlLimit", "4096");
  }

  @Override
  public Connection getConnection() throws SQLException {
    Sql sql = new Sql(address.connect());
    try {
      SessionSettings.NONE
          .withIdleLimit(StoreConnections.POOLED_IDLE_LIMIT)
          .setOn(sql.connection());
      String itsServer = sql.first("SELECT @@server_uuid", row -> row.getString(1)).orElseThrow();
      if (source != null && !itsServer.equals(source)) {
        logNoOldRows(sql);
      }
      admit(sql.connection(), itsServer);
      return sql.connection();
    } catch (SQLException | RuntimeException e) {
      sql.abort();
      throw e;
    }
  }

  /** Notes the source's server, and returns whether that is news for connections that are open. */
  synchronized boolean setSource(String serverUuid) {
    // Until it is known, connections log whole rows, as they must on the source.
    boolean isNews = !serverUuid.equals(source == null ? server : source);
    source = serverUuid;
    return isNews;
  }

  /**
   * Old rows are over half of what a store puts into its server's binlog. On the source they stay,
   * because whoever else reads that binlog may need whole rows.
   */
  private static void logNoOldRows(Sql sql) throws SQLException {
    try {
      sql.execute("SET SESSION binlog_row_image = MINIMAL");
    } catch (SQLException e) {
      if (!SqlErrors.isDenied(e)) {
        throw e;
      }
    }
  }

  /** The pool's close waits this many seconds for a connection that is being opened. */
  @Override
  public int getLoginTimeout() {
    return 1;
  }

  private synchronized void admit(Connection fresh, String itsServer) throws SQLException {
    for (Iterator<Connection> older = open.iterator(); older.hasNext(); ) {
      Connection each = older.next();
      if (!itsServer.equals(server)) {
        new Sql(each).abort();
      }
      if (each.isClosed()) {
        older.remove();
      }
    }
    server = itsServer;
    open.add(fresh);
  }
}
