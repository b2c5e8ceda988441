package io.sharedcapture.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestServers.class)
class MySqlServerIT {
  @Test
  void theSharedServersAreDistinctDurableAndLogRows(ServerPair pair) {
    for (String variable : List.of("server_uuid", "server_id", "time_zone")) {
      assertThat(pair.source().value("SELECT @@" + variable))
          .isNotEqualTo(pair.state().value("SELECT @@" + variable));
    }
    assertThat(
            pair.source()
                .query(
                    """
                    SELECT @@log_bin, @@binlog_format, @@sync_binlog,
                      @@innodb_flush_log_at_trx_commit, @@innodb_doublewrite, @@gtid_mode
                    """))
        .containsExactly(
            List.of("1", "ROW", "1", "1", "ON", Settings.current().gtids() ? "ON" : "OFF"));
    assertThat(pair.source().value("SELECT @@collation_server")).isEqualTo("utf8mb4_0900_ai_ci");
    assertThat(pair.source().isAtLeast(8, 0)).isTrue();
    assertThat(pair.source().isAtLeast(99, 0)).isFalse();
  }

  @Test
  void aDatabaseIsFreshAndReachableWhateverItsName(ServerPair pair) throws SQLException {
    String name = pair.state().createDatabase("odd `name?&");

    assertThat(pair.state().createDatabase("odd `name?&")).isNotEqualTo(name);
    try (Connection connection = pair.state().dataSource(name).getConnection()) {
      assertThat(connection.getCatalog()).isEqualTo(name);
    }
    assertThat(pair.state().query("SELECT 1, NULL")).containsExactly(Arrays.asList("1", null));
    assertThatThrownBy(() -> pair.state().execute("NOT SQL"))
        .hasCauseInstanceOf(SQLException.class);
  }

  @Test
  void aServerKeepsItsDataThroughAKill() {
    try (MySqlServer server = MySqlServer.start("--lower-case-table-names=1", "--gtid-mode=OFF")) {
      String url = server.url();
      String uuid = server.value("SELECT @@server_uuid");
      server.execute("CREATE DATABASE D", "CREATE TABLE D.T (id INT)", "INSERT D.T VALUES (7)");

      assertThat(server.value("SELECT @@gtid_mode")).isEqualTo("OFF");

      server.kill();
      assertThatThrownBy(() -> server.connect("d")).hasMessageContaining("Cannot connect");
      server.restart();

      assertThat(server.url()).isEqualTo(url);
      assertThat(server.query("SELECT id, @@server_uuid FROM d.t"))
          .containsExactly(List.of("7", uuid));
    }
  }

  @Test
  void aReplicaFollowsItsSourceUntilPromoted() {
    try (MySqlServer source = MySqlServer.start();
        MySqlServer replica = MySqlServer.start()) {
      assertThat(replica.value("SELECT @@global.gtid_executed")).isEmpty();
      source.execute("CREATE DATABASE d", "CREATE TABLE d.t (id INT KEY)", "INSERT d.t VALUES (1)");

      Replica.start(replica, source).catchUpAndDetach();
      source.execute("INSERT d.t VALUES (2)");

      assertThat(replica.query("SHOW REPLICA STATUS")).isEmpty();
      assertThat(replica.query("SELECT id FROM d.t")).containsExactly(List.of("1"));
    }
  }

  @Test
  void aServerWithItsOwnCaIsVerifiedByThatCaAlone(ServerPair pair, @TempDir Path folder)
      throws Exception {
    try (MySqlServer server = Certificates.startWithOwnCa("--require-secure-transport=ON")) {
      String own = verifying(server, Certificates.caOf(server), folder.resolve("own"));
      String other = verifying(server, Certificates.caOf(pair.source()), folder.resolve("other"));

      try (Connection connection = DriverManager.getConnection(own)) {
        assertThat(connection.isValid(10)).isTrue();
      }
      assertThatThrownBy(() -> DriverManager.getConnection(other))
          .hasStackTraceContaining(CertificateException.class.getName());
    }
  }

  @Test
  void aBadOptionFailsWithTheServersOwnWords() {
    assertThatThrownBy(() -> MySqlServer.start("--gtid-mode=SOMETIMES"))
        .isInstanceOf(RuntimeException.class)
        .satisfies(e -> assertThat(e).hasStackTraceContaining("SOMETIMES"));
  }

  private static String verifying(MySqlServer server, String ca, Path file) throws Exception {
    KeyStore trusted = KeyStore.getInstance("JKS");
    trusted.load(null, null);
    var pem = new ByteArrayInputStream(ca.getBytes(StandardCharsets.US_ASCII));
    trusted.setCertificateEntry(
        "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    try (OutputStream out = Files.newOutputStream(file)) {
      trusted.store(out, "unused".toCharArray());
    }
    return server.url() + "&sslMode=VERIFY_CA&trustCertificateKeyStoreUrl=" + file.toUri();
  }
}
