package io.sharedcapture.core.internal.debezium;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.mysql.cj.NativeSession;
import com.mysql.cj.jdbc.JdbcConnection;
import java.io.ByteArrayInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Lends the binlog client a connection that Connector/J has opened. So the binlog comes by the same
 * route, with the same TLS and the same way of logging in, as every query does.
 *
 * <p>The client insists on logging in itself. It is played a greeting and an OK, and what it sends
 * in between is dropped. Neither ever leaves this process.
 */
final class DriverSocket extends Socket {
  /** Protocol 10 and a version; no id, salt or capabilities. */
  private static final String GREETING = "\n8.0.0\0" + "\0".repeat(24);

  private static final String OK = "\0";

  private final Socket driver;
  private boolean loggedIn;

  /** The connection must be uncompressed, and takes no more statements afterwards. */
  DriverSocket(Connection connection) throws SQLException, IOException {
    NativeSession session = (NativeSession) connection.unwrap(JdbcConnection.class).getSession();
    driver = session.getProtocol().getSocketConnection().getMysqlSocket();
  }

  /** Sends what the client writes from now on to the server. */
  void endLogin() {
    loggedIn = true;
  }

  @Override
  public void connect(SocketAddress unused, int timeout) {}

  @Override
  public InputStream getInputStream() throws IOException {
    byte[] login = (packet(0, GREETING) + packet(2, OK)).getBytes(US_ASCII);
    return new SequenceInputStream(new ByteArrayInputStream(login), driver.getInputStream());
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return new FilterOutputStream(driver.getOutputStream()) {
      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        if (loggedIn) {
          out.write(bytes, from, length);
        }
      }

      @Override
      public void write(int next) throws IOException {
        write(new byte[] {(byte) next}, 0, 1);
      }
    };
  }

  private static String packet(int sequence, String body) {
    return (char) body.length() + "\0\0" + (char) sequence + body;
  }
}
