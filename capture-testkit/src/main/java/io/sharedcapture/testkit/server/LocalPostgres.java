package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.Loopback;
import io.sharedcapture.testkit.internal.Programs;
import io.sharedcapture.testkit.internal.Workspace;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A PostgreSQL server on this machine, with its data in a temporary folder. */
record LocalPostgres(Workspace workspace, Process process, int port) {
  private static final int PORT_ATTEMPTS = 3;

  /** PostgreSQL refuses to run as root, so root runs it as the user nobody. */
  private static final String NOBODY = "65534";

  static boolean isRoot() {
    return Programs.output(List.of("id", "-u")).equals("0");
  }

  static LocalPostgres start(Path programs, List<String> options) {
    Workspace workspace = Workspace.temporary("postgres");
    try {
      Path data = workspace.folder().resolve("data");
      if (isRoot()) {
        Programs.output(List.of("chown", NOBODY, workspace.folder().toString()));
      }
      List<String> init =
          List.of(
              "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync");
      workspace.run(
          "initdb", command(programs.resolve("initdb"), data, init), MySqlServer.START_LIMIT);
      return listening(workspace, programs.resolve("postgres"), data, options);
    } catch (RuntimeException e) {
      workspace.close();
      throw e;
    }
  }

  /**
   * Lets the server end its other processes and free its shared memory, which SIGKILL would not.
   */
  void close() {
    Programs.quit(process);
    workspace.close();
  }

  private static LocalPostgres listening(
      Workspace workspace, Path postgres, Path data, List<String> options) {
    Path log = workspace.folder().resolve("log");
    for (int attempt = 1; ; attempt++) {
      int port = Ports.free();
      List<String> place =
          List.of(
              "--port=" + port,
              "--listen-addresses=" + Loopback.HOST,
              "--unix-socket-directories=",
              "--dynamic-shared-memory-type=mmap",
              "--max-connections=300");
      Process process =
          workspace.start(
              command(postgres, data, Mysqld.join(place, options))
                  .redirectErrorStream(true)
                  .redirectOutput(Redirect.to(log.toFile())));
      if (Await.within(MySqlServer.START_LIMIT, () -> isReady(data) || !process.isAlive())
          && process.isAlive()) {
        return new LocalPostgres(workspace, process, port);
      }
      // Another process can take the port between its choice and the server's bind.
      if (attempt == PORT_ATTEMPTS || !Programs.tail(log).contains("could not bind")) {
        throw new IllegalStateException("postgres did not start:\n" + Programs.tail(log));
      }
    }
  }

  private static boolean isReady(Path data) {
    try {
      return Files.readString(data.resolve("postmaster.pid")).strip().endsWith("ready");
    } catch (IOException notYet) {
      return false;
    }
  }

  private static ProcessBuilder command(Path program, Path data, List<String> options) {
    List<String> command = new ArrayList<>();
    if (isRoot()) {
      command.addAll(
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    command.addAll(List.of(program.toString(), "-D", data.toString()));
    command.addAll(options);
    var builder = new ProcessBuilder(command).directory(data.resolve("..").normalize().toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    return builder;
  }
}
