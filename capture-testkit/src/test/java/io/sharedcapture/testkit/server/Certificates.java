package io.sharedcapture.testkit.server;

import java.util.List;

/** The servers' certificate authorities, for the tests of TLS. */
public final class Certificates {
  private Certificates() {}

  /** Starts a server with a CA that no other server has. Other servers may share one. */
  public static MySqlServer startWithOwnCa(String... mysqldOptions) {
    return MySqlServer.start(Settings.current(), true, List.of(mysqldOptions));
  }

  /** Returns, in PEM form, the certificate of the CA that signed a server's certificate. */
  public static String caOf(MySqlServer server) {
    return server.instance().caCertificate();
  }
}
