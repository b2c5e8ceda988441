package io.sharedcapture.testkit.internal.fault;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.SQLException;

/** Faults that the server itself causes to its sessions. */
public final class Sessions {
  private Sessions() {}

  /** Ends every session of one user. */
  public static void endAllOf(MySqlServer server, String user) {
    for (var row :
        server.query("SELECT id FROM information_schema.processlist WHERE user = '" + user + "'")) {
      try {
        server.execute("KILL " + row.get(0));
      } catch (IllegalStateException e) {
        if (!(e.getCause() instanceof SQLException said
            && said.getErrorCode() == MysqlErrorNumbers.ER_NO_SUCH_THREAD)) {
          throw e;
        }
      }
    }
  }
}
