package io.sharedcapture.examples;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith({TestServers.class, TestPostgres.class})
class MergedTenantsIT {
  private static final List<String> TENANTS = List.of("tenant_x", "tenant_y", "tenant_z");

  /**
   * Runs the recipe, or the same with the sink for MySQL. Takes the source's URL and the target's.
   */
  public static final class Merging {
    private Merging() {}

    public static void main(String[] arguments) {
      SharedCapture capture =
          SharedCapture.builder().source(arguments[0]).name(arguments[2]).start();
      HikariDataSource reports = new HikariDataSource();
      reports.setJdbcUrl(arguments[1]);
      reports.setMaximumPoolSize(2);
      if (arguments[1].startsWith("jdbc:postgresql:")) {
        EverydayJobs.tenantsInOneTable(capture, reports);
      } else {
        CapturedLogSource.of(capture.store(), capture.subscribe("all-orders", "tenant_*.orders"))
            .consume(MySqlTableSink.into(reports).merging("tenant").followingSchema());
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theCopyFollowsTenantsThatMigrateEmptyAndAppearAroundAKill(
      boolean inPostgres, ServerPair servers, PostgresServer postgres) {
    MySqlServer source = servers.source();
    String database =
        inPostgres ? postgres.createDatabase("merged") : servers.state().createDatabase("merged");
    String url = inPostgres ? postgres.url(database) : servers.state().url(database);
    String[] arguments = {source.url(), url, inPostgres ? "merged-postgres" : "merged-mysql"};
    try {
      create(source, "tenant_x");
      create(source, "tenant_y");
      try (ChildJvm first = ChildJvm.start(Merging.class, arguments)) {
        awaitRows(first, url, "tenant_x 1 5", "tenant_y 1 5");
        source.execute(
            "ALTER TABLE tenant_x.orders RENAME COLUMN total TO amount",
            "INSERT INTO tenant_x.orders VALUES (2, 6)");
        first.kill();
      }
      source.execute("TRUNCATE tenant_y.orders", "INSERT INTO tenant_y.orders VALUES (2, 7)");
      create(source, "tenant_z");

      try (ChildJvm next = ChildJvm.start(Merging.class, arguments)) {
        awaitRows(
            next,
            url,
            "tenant_x 1 null 5",
            "tenant_x 2 null 6",
            "tenant_y 2 7 null",
            "tenant_z 1 5 null");
      }
    } finally {
      TENANTS.forEach(name -> source.execute("DROP DATABASE IF EXISTS " + name));
    }
  }

  private static void create(MySqlServer source, String tenant) {
    source.execute(
        "CREATE DATABASE " + tenant,
        "CREATE TABLE " + tenant + ".orders (id INT PRIMARY KEY, total INT)",
        "INSERT INTO " + tenant + ".orders VALUES (1, 5)");
  }

  private static void awaitRows(ChildJvm child, String url, String... expected) {
    Await.until(() -> rows(url) + "\n" + child.output(), () -> rows(url).equals(List.of(expected)));
  }

  private static List<String> rows(String url) {
    try (Connection connection = DriverManager.getConnection(url);
        ResultSet result =
            connection.createStatement().executeQuery("SELECT * FROM orders ORDER BY tenant, id")) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner(" ");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException notYet) {
      return List.of(notYet.toString());
    }
  }
}
