package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.refusal;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.testkit.server.Certificates;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.ByteArrayInputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestServers.class)
class TlsIT {
  private static final String DUMP_CONNECTIONS =
      "SELECT connection_type FROM performance_schema.threads WHERE processlist_command LIKE 'Binlog Dump%'";

  @TempDir Path folder;

  @Test
  void theUrlsTlsSettingsApplyToTheBinlogConnectionAndAWrongCaIsRefused(ServerPair servers)
      throws Exception {
    try (MySqlServer source = Certificates.startWithOwnCa("--performance-schema=ON");
        Rig rig = new Rig(source, servers.state()).tables("orders")) {
      String verified =
          source.url()
              + "&sslMode=VERIFY_CA&trustCertificateKeyStorePassword=changeit&trustCertificateKeyStoreUrl=";
      String right = trustStore("right", Certificates.caOf(source));
      String wrong = trustStore("wrong", Certificates.caOf(servers.state()));

      assertThat(refusal(() -> rig.start(builder -> builder.source(verified + wrong))).reason())
          .isEqualTo(Reason.SOURCE_UNAVAILABLE);

      rig.start(builder -> builder.source(verified + right));
      Recorder sink = new Recorder();
      LogConsumer consumer = rig.consume(sink, rig.changesOf("orders"));
      rig.sql("INSERT INTO orders VALUES (1, '')");
      rig.settle(consumer);
      assertThat(sink.lines()).containsExactly("INSERT orders 1");
      assertThat(source.query(DUMP_CONNECTIONS)).containsExactly(List.of("SSL/TLS"));

      rig.start(builder -> builder.source(source.url() + "&useSSL=false"));
      assertThat(source.query(DUMP_CONNECTIONS)).contains(List.of("TCP/IP"));
    }
  }

  private String trustStore(String name, String pem) throws Exception {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry(
        "ca",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(pem.getBytes(UTF_8))));
    Path file = folder.resolve(name + ".p12");
    try (OutputStream out = Files.newOutputStream(file)) {
      store.store(out, "changeit".toCharArray());
    }
    return file.toUri().toString();
  }
}
