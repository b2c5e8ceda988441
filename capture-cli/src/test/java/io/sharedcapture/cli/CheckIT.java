package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A command that refuses a server leaves both as they were. */
@ExtendWith(TestServers.class)
class CheckIT {

  @Test
  void aStoreOnTheSourcesServerIsRefusedBeforeAnythingIsCreated(ServerPair servers) {
    Workshop work = new Workshop(servers);
    work.environment.put("SHARED_CAPTURE_STATE", servers.source().url(work.store));

    work.run("check --control-table $_control.markers").exits(1).prints("--allow-same-server");
    work.run("mirror --table $.t --control-table $_control.markers").prints("--allow-same-server");

    assertThat(created(servers.source(), work)).isEmpty();
  }

  @Test
  void nothingIsCreatedUntilBothAccountsHaveEveryPrivilege(ServerPair servers) {
    Workshop work = new Workshop(servers);
    String user = work.shop;
    work.environment.put("SHARED_CAPTURE_SOURCE", servers.source().url().replace("root", user));
    work.environment.put(
        "SHARED_CAPTURE_STATE", servers.state().url(work.store).replace("root", user));

    String onStore = " ON " + work.store + ".* TO " + user;
    servers.source().execute("CREATE USER " + user, "GRANT REPLICATION CLIENT ON *.* TO " + user);
    servers.state().execute("CREATE USER " + user, "GRANT SELECT, INSERT, DELETE" + onStore);
    String check = "check --control-table $_control.markers";

    for (String privilege : List.of("UPDATE", "CREATE")) {
      work.run(check).prints(privilege + " command denied");
      servers.state().execute("GRANT " + privilege + onStore);
    }
    work.run(check).exits(1).prints("REPLICATION SLAVE");
    assertThat(created(servers.source(), work)).isEmpty();
    assertThat(created(servers.state(), work)).isEmpty();

    servers.source().execute("GRANT REPLICATION SLAVE ON *.* TO " + user);
    work.run(check).exits(0);
    assertThat(created(servers.source(), work)).isEmpty();
    assertThat(created(servers.state(), work)).containsExactly(List.of(work.store));
    work.run(check).exits(0);
  }

  @Test
  void aBadSslModeInAnyUrlIsAnArgumentErrorWithTheValidValues(ServerPair servers) {
    for (String role : List.of("SOURCE", "STATE", "TARGET")) {
      Workshop work = new Workshop(servers);
      work.environment.merge("SHARED_CAPTURE_" + role, "&sslMode=s3cret", String::concat);

      Invocation mirror = work.run("mirror --table $.t").exits(2).prints("VERIFY_IDENTITY");

      assertThat(mirror.all()).doesNotContain("s3cret");
    }
  }

  private static List<List<String>> created(MySqlServer server, Workshop work) {
    return server.query("SHOW DATABASES LIKE '" + work.shop + "\\_%'");
  }
}
