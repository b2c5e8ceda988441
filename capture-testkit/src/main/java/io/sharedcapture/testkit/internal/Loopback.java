package io.sharedcapture.testkit.internal;

import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** The address of every server and proxy: IPv4 loopback, even in a JVM that prefers IPv6. */
public final class Loopback {
  public static final String HOST = "127.0.0.1";

  private Loopback() {}

  public static InetSocketAddress port(int port) {
    try {
      return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), port);
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(e);
    }
  }
}
