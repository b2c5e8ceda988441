package io.sharedcapture.capture;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A SOCKS 5 proxy that leads to one local port, whichever IPv4 address it is asked for. */
final class SocksTunnel implements AutoCloseable {
  private static final InetAddress LOCAL = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = new ServerSocket(0, 50, LOCAL);
  private final ExecutorService threads = Executors.newCachedThreadPool();

  SocksTunnel(int targetPort) throws IOException {
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = listener.accept();
              InputStream in = client.getInputStream();
              in.readNBytes(in.readNBytes(2)[1]); // The ways to log in.
              client.getOutputStream().write(new byte[] {5, 0});
              in.readNBytes(10); // The request.
              client.getOutputStream().write(new byte[] {5, 0, 0, 1, 0, 0, 0, 0, 0, 0});
              Socket server = new Socket(LOCAL, targetPort);
              threads.execute(() -> pipe(client, server));
              threads.execute(() -> pipe(server, client));
            }
          } catch (IOException closed) {
            // The test is over.
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }

  private static void pipe(Socket from, Socket to) {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException closed) {
      // The other direction has ended.
    }
  }
}
