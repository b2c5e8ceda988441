package io.sharedcapture.testkit.server;

import java.net.InetSocketAddress;

/** A running server: a local process or a container. */
sealed interface Instance permits LocalInstance, ContainerInstance {
  /** The port on the loopback address, the same after every restart. */
  int port();

  /** Where another server of the same kind reaches this one. */
  InetSocketAddress addressForPeers();

  boolean isRunning();

  /** Sends SIGKILL if the server runs, and returns when it is gone. */
  void kill();

  /** Starts a killed server on the same data. It may not yet accept connections on return. */
  void relaunch();

  /** The certificate of the server's CA, in PEM form. */
  String caCertificate();

  /** The end of the server's error log. */
  String log();

  /** Kills the server and removes its data. */
  void close();
}
