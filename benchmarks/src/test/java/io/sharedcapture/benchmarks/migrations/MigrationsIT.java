package io.sharedcapture.benchmarks.migrations;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.benchmarks.migrations.MigrationRun.Hazard;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({TestServers.class, TestPostgres.class})
class MigrationsIT {
  private static final long SEED = Long.getLong("migrations.seed", 1);

  @Test
  void copiesFollowRandomMigrationsAndWritesThroughKills(ServerPair servers) throws SQLException {
    assertFollows(new MigrationRun(servers, null, SEED));
  }

  @Test
  void copiesInPostgresDoSoToo(ServerPair servers, PostgresServer postgres) throws SQLException {
    assertFollows(new MigrationRun(servers, postgres, SEED));
  }

  private static void assertFollows(MigrationRun run) throws SQLException {
    try (run) {
      List.of(Hazard.READER_KILLED, Hazard.CONSUMER_KILLED, Hazard.XA).forEach(run::round);

      assertThat(run.counts().get("DDL")).as("%s", run.counts()).isGreaterThan(40);
      assertThat(run.counts().get("writes")).as("%s", run.counts()).isGreaterThan(300);
    }
  }
}
