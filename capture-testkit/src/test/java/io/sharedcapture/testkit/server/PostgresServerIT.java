package io.sharedcapture.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.testkit.internal.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PostgresServerIT {
  @Test
  void aServerAnswersUntilItIsClosedAndLeavesNoData() {
    assertServes(PostgresServer.start("--work-mem=7MB"));
  }

  @Test
  @Tag("external")
  void aMachineWithoutPostgresGetsDebiansBuild() throws IOException {

    try (Workspace cache = Workspace.temporary("cache")) {
      Files.setPosixFilePermissions(cache.folder(), PosixFilePermissions.fromString("rwxr-xr-x"));
      assertServes(
          PostgresServer.start(
              PostgresFinder.fromDebian(new Cache(cache.folder())), List.of("--work-mem=7MB")));
    }
  }

  private static void assertServes(PostgresServer server) {
    Path data;
    try (server) {
      String database = server.createDatabase("a b\"é");
      server.execute(database, "CREATE TABLE t AS SELECT current_setting('work_mem'), NULL AS n");
      assertThat(server.query(database, "SELECT * FROM t"))
          .containsExactly(Arrays.asList("7MB", null));
      data = Path.of(server.query(database, "SHOW data_directory").get(0).get(0));
    }
    assertThat(data).doesNotExist();
    assertThatThrownBy(() -> server.query("postgres", "SELECT 1")).hasMessageContaining("refused");
  }
}
