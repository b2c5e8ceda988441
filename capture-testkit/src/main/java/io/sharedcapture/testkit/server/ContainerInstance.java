package io.sharedcapture.testkit.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.command.CreateContainerCmd;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.Loopback;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.DockerImageName;

/**
 * A server in the official image. Testcontainers removes it if the JVM dies. The container is
 * generic because MySQLContainer mounts a configuration that changes the server's defaults.
 */
final class ContainerInstance implements Instance {
  private static final int INNER_PORT = 3306;
  private static final int POSTGRES_PORT = 5432;
  private static final int LOG_CHARS = 4000;

  private final GenericContainer<?> container;
  private final int port;

  private ContainerInstance(GenericContainer<?> container, int port) {
    this.container = container;
    this.port = port;
  }

  static ContainerInstance start(String series, List<String> options) {
    int port = Ports.free();
    GenericContainer<?> container =
        new GenericContainer<>(DockerImageName.parse("mysql:" + series));
    container.addEnv("MYSQL_ALLOW_EMPTY_PASSWORD", "yes");
    container.addEnv("MYSQL_INITDB_SKIP_TZINFO", "yes");
    container.setCommand(options.toArray(String[]::new));
    container.withCreateContainerCmdModifier(command -> publish(command, INNER_PORT, port));
    // The image first runs a server without a port, to create the accounts.
    container.setWaitStrategy(
        Wait.forLogMessage(".*ready for connections.* port: " + INNER_PORT + "\\b.*", 1)
            .withStartupTimeout(MySqlServer.START_LIMIT));
    container.start();
    return new ContainerInstance(container, port);
  }

  /** Starts the official PostgreSQL image, and returns what stops it. */
  static Runnable startPostgres(int port, List<String> options) {
    GenericContainer<?> container = new GenericContainer<>(DockerImageName.parse("postgres:17"));
    container.addEnv("POSTGRES_HOST_AUTH_METHOD", "trust");
    container.setCommand(Mysqld.join(List.of("postgres"), options).toArray(String[]::new));
    container.withCreateContainerCmdModifier(command -> publish(command, POSTGRES_PORT, port));
    // This image too first runs a server without a port.
    container.setWaitStrategy(
        Wait.forLogMessage(".*ready to accept connections.*", 2)
            .withStartupTimeout(MySqlServer.START_LIMIT));
    container.start();
    return container::stop;
  }

  /** Docker would choose a port on every interface, and another one after each restart. */
  private static void publish(CreateContainerCmd command, int innerPort, int port) {
    ExposedPort inner = ExposedPort.tcp(innerPort);
    command.withExposedPorts(inner);
    Objects.requireNonNull(command.getHostConfig())
        .withPublishAllPorts(false)
        .withPortBindings(new PortBinding(Binding.bindIpAndPort(Loopback.HOST, port), inner));
  }

  private DockerClient docker() {
    return container.getDockerClient();
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public InetSocketAddress addressForPeers() {
    var networks = container.getCurrentContainerInfo().getNetworkSettings().getNetworks();
    String host = Objects.requireNonNull(networks.values().iterator().next().getIpAddress());
    return InetSocketAddress.createUnresolved(host, INNER_PORT);
  }

  @Override
  public boolean isRunning() {
    return container.isRunning();
  }

  @Override
  public void kill() {
    if (isRunning()) {
      docker().killContainerCmd(container.getContainerId()).exec();
      if (!Await.within(MySqlServer.START_LIMIT, () -> !isRunning())) {
        throw new IllegalStateException("The container outlived SIGKILL");
      }
    }
  }

  @Override
  public void relaunch() {
    docker().startContainerCmd(container.getContainerId()).exec();
  }

  @Override
  public String caCertificate() {
    return container.copyFileFromContainer(
        "/var/lib/mysql/ca.pem", in -> new String(in.readAllBytes(), US_ASCII));
  }

  @Override
  public String log() {
    String log = container.getLogs();
    return log.substring(Math.max(0, log.length() - LOG_CHARS));
  }

  @Override
  public void close() {
    container.stop();
  }
}
