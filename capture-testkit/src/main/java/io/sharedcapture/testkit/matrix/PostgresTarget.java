package io.sharedcapture.testkit.matrix;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.PostgresServer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A case's target database on PostgreSQL. */
record PostgresTarget(PostgresServer server, String name) {
  String url() {
    return server.url(name);
  }

  /** Returns every row of every table. */
  List<String> dump() {
    List<String> lines = new ArrayList<>();
    for (List<@Nullable String> table :
        server.query(name, "SELECT relid::regclass FROM pg_stat_user_tables")) {
      server
          .query(name, "SELECT * FROM " + table.get(0))
          .forEach(row -> lines.add(table.get(0) + " " + row));
    }
    return lines;
  }

  /** Fails if a connection to it stays open. */
  void requireNothingLeft() {
    String others =
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
    Await.until(server + " has no connection left", () -> server.query(name, others).isEmpty());
  }
}
