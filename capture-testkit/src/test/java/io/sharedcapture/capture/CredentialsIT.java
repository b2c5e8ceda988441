package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.account.Credentials;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.fault.Sessions;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A supplier of credentials is asked for each new connection. */
@ExtendWith(TestServers.class)
class CredentialsIT {
  private static final String ODD = "p&ss=w%rd #+ä";

  @ParameterizedTest(name = "with a store that is named: {0}")
  @ValueSource(booleans = {true, false})
  void changesFlowOnAfterThePasswordIsRotatedAndEveryConnectionIsCut(
      boolean namesStore, ServerPair servers) {
    try (Rig rig = new Rig(servers).tables("t")) {
      String user = rig.db;
      List<MySqlServer> both = List.of(rig.source, rig.state);
      both.forEach(
          server ->
              server.execute(
                  "CREATE USER " + user + " IDENTIFIED BY 'first'", "GRANT ALL ON *.* TO " + user));
      AtomicReference<String> password = new AtomicReference<>("first");
      Supplier<Credentials> account = () -> new Credentials(user, password.get());
      CaptureBuilder builder = SharedCapture.builder().source(rig.source.url(), account).name(user);
      Recorder sink = new Recorder();
      try (CaptureStore store = CaptureStore.open(rig.state.url(rig.storeDb), account, user);
          SharedCapture capture = (namesStore ? builder.store(store) : builder).start();
          LogConsumer consumer =
              CapturedLogSource.of(capture.store(), capture.subscribe(rig.request("t")))
                  .consume(sink)) {
        consumer.awaitDelivered("t", PATIENCE);

        password.set(null); // The supplier now throws.
        for (MySqlServer server : both) {
          server.execute("ALTER USER " + user + " IDENTIFIED BY '" + ODD + "'");
          Sessions.endAllOf(server, user);
        }
        rig.sql("INSERT INTO t VALUES (1, 'a')");
        Rig.await("the reader has noticed", () -> capture.readerStatus().problem().isPresent());
        password.set(ODD);

        Rig.await("the change arrives", () -> sink.lines().contains("INSERT t 1"));
      }
    }
  }

  @Test
  void whatTheSupplierThrowsIsNamedButNotQuoted(ServerPair servers) {
    Supplier<Credentials> broken =
        () -> {
          throw new IllegalStateException("hunter2");
        };

    Problem ofSource =
        refusal(() -> SharedCapture.builder().source(servers.source().url(), broken).start());
    Problem ofStore = refusal(() -> CaptureStore.open(servers.state().url("none"), broken, "shop"));

    assertThat(List.of(ofSource, ofStore))
        .extracting(Problem::reason)
        .containsExactly(Reason.SOURCE_UNAVAILABLE, Reason.STORE_UNAVAILABLE);
    assertThat(List.of(ofSource, ofStore))
        .allSatisfy(
            each ->
                assertThat(each.toString())
                    .contains("supplier of credentials", "IllegalStateException")
                    .doesNotContain("hunter2"));
    assertThat(new Credentials("app", "hunter2").toString()).doesNotContain("hunter2");
  }
}
