package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.Loopback;
import io.sharedcapture.testkit.internal.Programs;
import io.sharedcapture.testkit.internal.Workspace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A mysqld process on this machine, with its data in a temporary folder. */
final class LocalInstance implements Instance {
  private static final int PORT_ATTEMPTS = 3;

  private final Mysqld mysqld;
  private final List<String> options;
  private final Workspace workspace;
  private final int port;
  private volatile Process process;

  private LocalInstance(Mysqld mysqld, List<String> options, Workspace workspace) {
    this.mysqld = mysqld;
    this.options = options;
    this.workspace = workspace;
    this.port = Ports.free();
    this.process = spawn();
  }

  static LocalInstance start(Settings settings, List<String> options, boolean ownCa) {
    Mysqld mysqld = MysqldFinder.find(settings);
    DataTemplate template = DataTemplate.of(mysqld, options, new Cache(settings.cache()));
    Workspace workspace = Workspace.temporary("mysql");
    try {
      template.copyTo(workspace.folder().resolve("data"), ownCa);
      for (int attempt = 1; ; attempt++) {
        var instance = new LocalInstance(mysqld, options, workspace);
        if (instance.listens()) {
          return instance;
        }
        // Another process can take the port between its choice and the server's bind.
        if (attempt == PORT_ATTEMPTS || !instance.log().contains("Bind on TCP/IP port")) {
          throw instance.didNotStart();
        }
      }
    } catch (IOException e) {
      workspace.close();
      throw new UncheckedIOException(e);
    } catch (RuntimeException e) {
      workspace.close();
      throw e;
    }
  }

  private Process spawn() {
    try {
      Files.deleteIfExists(file("pid"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    List<String> place =
        List.of(
            "--datadir=" + file("data"),
            "--tmpdir=" + workspace.folder(),
            "--pid-file=" + file("pid"),
            "--socket=",
            "--bind-address=" + Loopback.HOST,
            "--port=" + port);
    return workspace.start(
        mysqld
            .command(Mysqld.join(options, place))
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(file("log").toFile())));
  }

  /** The pid file appears after the port is bound, so whoever answers there is this server. */
  private boolean listens() {
    return Await.within(
            MySqlServer.START_LIMIT, () -> Files.exists(file("pid")) || !process.isAlive())
        && process.isAlive();
  }

  private IllegalStateException didNotStart() {
    return new IllegalStateException("mysqld did not start:\n" + log());
  }

  private Path file(String name) {
    return workspace.folder().resolve(name);
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public InetSocketAddress addressForPeers() {
    return InetSocketAddress.createUnresolved(Loopback.HOST, port);
  }

  @Override
  public boolean isRunning() {
    return process.isAlive();
  }

  @Override
  public void kill() {
    Programs.kill(process);
  }

  @Override
  public void relaunch() {
    process = spawn();
    if (!listens()) {
      throw didNotStart();
    }
  }

  @Override
  public String caCertificate() {
    try {
      return Files.readString(file("data/ca.pem"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String log() {
    return Programs.tail(file("log"));
  }

  @Override
  public void close() {
    workspace.close();
  }
}
