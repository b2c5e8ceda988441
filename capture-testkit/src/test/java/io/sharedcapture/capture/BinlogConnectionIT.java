package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.StandardSocketFactory;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Peer;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.Closeable;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Whatever way Connector/J reaches the source, the binlog comes the same way. */
@ExtendWith(TestServers.class)
class BinlogConnectionIT {
  private static MySqlServer source;
  private static MySqlServer state;

  /** Reaches the source whatever the URL says, as the factories of cloud services do. */
  public static final class Tunnel extends StandardSocketFactory {
    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // The driver's signature.
    public <T extends Closeable> T connect(String host, int port, PropertySet settings, int timeout)
        throws IOException {
      return super.connect("127.0.0.1", source.port(), settings, timeout);
    }
  }

  @BeforeAll
  static void startSource(ServerPair servers) {
    state = servers.state();
    source = MySqlServer.start("--secure-file-priv=");
  }

  @AfterAll
  static void stopSource() {
    source.close();
  }

  @Test
  void aSocketFactoryIsUsedAndTheUrlsHostIsNeverDialled() {
    try (FaultProxy decoy = FaultProxy.to(state)) {
      assertStreams(decoy.url() + "&socketFactory=" + Tunnel.class.getName());
      assertThat(decoy.totalConnections()).isZero();
    }
  }

  @Test
  void aSocksProxyIsUsedAndTheUrlsHostIsNeverDialled() throws IOException {
    try (FaultProxy decoy = FaultProxy.to(state);
        SocksTunnel socks = new SocksTunnel(source.port())) {
      assertStreams(decoy.url() + "&socksProxyHost=127.0.0.1&socksProxyPort=" + socks.port());
      assertThat(decoy.totalConnections()).isZero();
    }
  }

  @Test
  void anyPasswordAndAuthenticationPluginWork() {
    String password = "pässwörd-密";
    source.execute(
        "CREATE USER sha IDENTIFIED WITH sha256_password BY '" + password + "'",
        "GRANT ALL ON *.* TO sha");

    assertStreams(
        source.url().replace("root", "sha")
            + "&useCompression=true&password="
            + URLEncoder.encode(password, UTF_8));
  }

  @Test
  void aServerCollationWhoseIdNeedsTwoBytesWorks() {
    try (MySqlServer norwegian = MySqlServer.start("--collation-server=utf8mb4_nb_0900_ai_ci")) {
      assertStreams(norwegian, norwegian.url());
    }
  }

  @Test
  void aCertificateForAnIpAddressAndTheJvmsClientCertificateWork(@TempDir Path folder)
      throws Exception {
    Path file = folder.resolve("keys.p12");
    String options =
        "-genkeypair -alias own -keyalg RSA -dname CN=test -ext san=ip:127.0.0.1 -ext bc:c"
            + " -storepass changeit -keystore";
    ProcessBuilder keytool =
        new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    keytool.command().addAll(List.of(options.split(" ", -1)));
    keytool.command().add(file.toString());
    assertThat(keytool.start().waitFor()).isZero();
    char[] secret = "changeit".toCharArray();
    KeyStore keys = KeyStore.getInstance(file.toFile(), secret);
    String certificate = onServer("CERTIFICATE", keys.getCertificate("own").getEncoded());
    source.execute(
        "SET GLOBAL ssl_ca = '%1$s', GLOBAL ssl_cert = '%1$s', GLOBAL ssl_key = '%2$s'"
            .formatted(
                certificate, onServer("PRIVATE KEY", keys.getKey("own", secret).getEncoded())),
        "ALTER INSTANCE RELOAD TLS",
        "CREATE USER certified REQUIRE X509",
        "GRANT ALL ON *.* TO certified");

    Properties before = (Properties) System.getProperties().clone();
    System.setProperty("javax.net.ssl.keyStore", file.toString());
    System.setProperty("javax.net.ssl.keyStorePassword", "changeit");
    try {
      assertStreams(
          source.url().replace("root", "certified")
              + "&sslMode=VERIFY_IDENTITY&trustCertificateKeyStorePassword=changeit"
              + "&trustCertificateKeyStoreUrl="
              + file.toUri());
    } finally {
      System.setProperties(before);
    }
  }

  @Test
  void theCheckAsksForTheBinlog() {
    try (FaultProxy proxy = FaultProxy.to(source);
        Rig rig = new Rig(source, state)) {
      assertThat(rig.builder().source(proxy.url()).check().refusals()).isEmpty();
      assertThat(proxy.totalDumps()).isOne();
    }
  }

  @Test
  void capturesThatShareABuilderOrAServerIdLeaveEachOtherAlone() {
    try (Rig rig = new Rig(source, state).tables("orders");
        CaptureStore other = CaptureStore.open(state.url(rig.storeDb), "other")) {
      CaptureBuilder builder = rig.builder().serverId(4242);
      try (SharedCapture first = builder.start();
          SharedCapture second = builder.store(other).start()) {
        for (SharedCapture capture : List.of(first, second)) {
          capture.subscribe(rig.request("orders"));
          capture.awaitCaughtUp(Rig.PATIENCE);
        }

        assertThat(first.readerStatus().lastError()).isEmpty();
        assertThat(second.readerStatus().lastError()).isEmpty();
      }
    }
  }

  @Test
  void aReadersNewConnectionEndsItsOldOneThatTheSourceStillHas() {
    String dumps =
        "SELECT id FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'";
    try (FaultProxy proxy = FaultProxy.to(source);
        Rig rig = new Rig(source, state)) {
      await("no earlier dump is left", () -> source.query(dumps).isEmpty());
      rig.start(builder -> builder.source(proxy.url() + "&socketTimeout=2000"));
      List<String> old = source.query(dumps).get(0);

      proxy.silence(Peer::binlogDump);

      await("the old dump has ended", () -> !source.query(dumps).contains(old));
    }
  }

  /** Writes a PEM file on the server's machine, and returns its path. */
  private static String onServer(String kind, byte[] content) {
    String path = source.value("SELECT @@tmpdir") + "/" + UUID.randomUUID() + ".pem";
    source.execute(
        "SELECT '-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n' INTO DUMPFILE '%3$s'"
            .formatted(kind, Base64.getMimeEncoder().encodeToString(content), path));
    return path;
  }

  private static void assertStreams(String url) {
    assertStreams(source, url);
  }

  /** The store is on the same server, which alone knows the JVM's client certificate. */
  private static void assertStreams(MySqlServer server, String url) {
    try (Rig rig = new Rig(server, server).tables("orders")) {
      assertThat(rig.builder().source(url).allowSameServer().check().refusals()).isEmpty();
      rig.start(builder -> builder.source(url).allowSameServer());
      Recorder sink = new Recorder();
      LogConsumer consumer = rig.consume(sink, rig.changesOf("orders"));
      rig.sql("INSERT INTO orders VALUES (1, '')");
      rig.settle(consumer);

      assertThat(sink.lines()).containsExactly("INSERT orders 1");
    }
  }
}
