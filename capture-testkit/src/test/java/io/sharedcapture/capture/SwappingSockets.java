package io.sharedcapture.capture;

import com.mysql.cj.log.Log;
import com.mysql.cj.protocol.ServerSession;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.protocol.StandardSocketFactory;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Puts the right CA into a trust store for each JDBC handshake, and a wrong one at other times. */
public final class SwappingSockets extends StandardSocketFactory {
  private static Path store;
  private static byte[] right;
  private static byte[] wrong;

  static synchronized void arm(Path trustStore, byte[] wrongContent) throws IOException {
    store = trustStore;
    right = Files.readAllBytes(trustStore);
    wrong = wrongContent;
  }

  @Override
  @SuppressWarnings("TypeParameterUnusedInFormals") // The driver's signature.
  public <T extends Closeable> T performTlsHandshake(
      SocketConnection connection, ServerSession session, Log log) throws IOException {
    synchronized (SwappingSockets.class) {
      Files.write(store, right);
      try {
        return super.performTlsHandshake(connection, session, log);
      } finally {
        Files.write(store, wrong);
      }
    }
  }
}
