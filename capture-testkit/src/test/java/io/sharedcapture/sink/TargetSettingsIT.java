package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sink has only the privileges that its manual lists, so it cannot undo every setting. */
@ExtendWith(TestServers.class)
class TargetSettingsIT {
  private static final String ODD = "it's \\ t";

  @ParameterizedTest
  @ValueSource(
      strings = {
        """
        sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,TRADITIONAL'; sql_quote_show_create = OFF; \
        sql_select_limit = 1; sql_safe_updates = ON; explicit_defaults_for_timestamp = OFF; \
        default_storage_engine = MyISAM; innodb_default_row_format = COMPACT; \
        sql_require_primary_key = ON; max_join_size = 1""",
        "sql_generate_invisible_primary_key = ON"
      })
  void theTargetsGlobalSettingsMakeNoDifference(String settings, ServerPair servers) {
    MySqlServer target = servers.state();
    List<String> assignments = List.of(settings.split("; ", -1));
    try (Mirror mirror = new Mirror(servers)) {
      String account = mirror.db + "_sink";
      target.execute(
          "CREATE USER " + account,
          "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, DROP, ALTER ON %s.* TO %s"
              .formatted(mirror.db, account));
      mirror.source(
          """
          CREATE TABLE `%s` (k VARCHAR(300) NOT NULL UNIQUE, at TIMESTAMP NOT NULL,
            day DATE AS (DATE(at)), e ENUM('a\\\\b', 'c') DEFAULT 'a\\\\b', n INT NOT NULL)"""
              .formatted(ODD),
          "INSERT INTO `%s` (k, at, n) VALUES ('a\\\\', NOW(), 1), ('b''', NOW(), 2)"
              .formatted(ODD));
      mirror.capture.subscribe("odd", mirror.db + ".`" + ODD + "`");
      mirror.capture.awaitCaughtUp(Mirror.PATIENCE);
      assignments.forEach(assignment -> target.execute("SET GLOBAL " + assignment));
      try {
        String url = target.url(mirror.db).replace("user=root", "user=" + account);
        mirror.start(MySqlTableSink.into(mirror.pool(url)).followingSchema());
        mirror.settle();
        mirror.capture.reload("odd");
        mirror.settle();
        mirror.source(
            "ALTER TABLE `%s` ADD PRIMARY KEY (n)".formatted(ODD),
            "UPDATE `%s` SET k = CONCAT(k, '\\\\')".formatted(ODD),
            "ALTER TABLE `%s` DROP PRIMARY KEY, DROP n".formatted(ODD),
            "INSERT INTO `%s` (k, at) VALUES ('c', NOW())".formatted(ODD));
        mirror.settle();
      } finally {
        assignments.forEach(
            assignment -> target.execute("SET GLOBAL " + assignment.split(" ", 2)[0] + "=DEFAULT"));
      }

      assertThat(mirror.status("odd").problem()).isEmpty();
      String rows = "SELECT k, UNIX_TIMESTAMP(at), e FROM %s.`%s`".formatted(mirror.db, ODD);
      assertThat(target.query(rows))
          .hasSize(3)
          .containsExactlyInAnyOrderElementsOf(servers.source().query(rows));
      assertThat(mirror.read("SHOW CREATE TABLE $.`" + ODD + "`").get(0))
          .contains("InnoDB")
          .doesNotContain("my_row_id", "CURRENT_TIMESTAMP");
    }
  }
}
