package io.sharedcapture.testkit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A temporary folder and one process at a time, both gone once this is closed or the JVM has died.
 *
 * <p>A shutdown hook does not run after SIGKILL, so a shell does the cleaning. It reads a pipe from
 * this JVM, which the kernel closes however the JVM ends.
 */
public final class Workspace implements AutoCloseable {
  private static final String WATCHDOG =
      """
      trap '' HUP INT TERM
      folder=$1 pid=
      while read -r line; do
        if [ "$line" = keep ]; then folder=; else pid=$line; fi
      done
      if [ -n "$pid" ]; then kill -s KILL "$pid"; sleep 1; fi
      if [ -n "$folder" ]; then rm -rf -- "$folder"; fi
      """;

  /** Keeps a program from starting until the watchdog knows its process id. */
  private static final String GATE = "read -r _ && exec \"$@\"";

  private final Path folder;
  private final Process watchdog;
  private @Nullable Process watched;

  private Workspace(Path folder, Process watchdog) {
    this.folder = folder;
    this.watchdog = watchdog;
  }

  /** Creates a workspace among the system's temporary files. */
  public static Workspace temporary(String prefix) {
    return in(Path.of(System.getProperty("java.io.tmpdir")), "shared-capture-" + prefix);
  }

  /** Creates a workspace inside the given folder. */
  public static Workspace in(Path parent, String prefix) {
    try {
      Path folder = Files.createTempDirectory(parent.toAbsolutePath(), prefix + "-");
      List<String> command = new ArrayList<>();
      // In a session of its own, the watchdog also survives a SIGKILL to the JVM's process group.
      Programs.find("setsid").ifPresent(setsid -> command.add(setsid.toString()));
      command.addAll(List.of("sh", "-c", WATCHDOG, "watchdog", folder.toString()));
      var watchdog =
          new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(Redirect.DISCARD);
      try {
        return new Workspace(folder, watchdog.start());
      } catch (IOException e) {
        Files.delete(folder);
        throw e;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path folder() {
    return folder;
  }

  /** Starts a process, whose input must be a pipe. The previous one must have ended. */
  public synchronized Process start(ProcessBuilder builder) {
    if (watched != null && watched.isAlive()) {
      throw new IllegalStateException("Process " + watched.pid() + " is still running");
    }
    List<String> gated = new ArrayList<>(List.of("sh", "-c", GATE, "sh"));
    gated.addAll(builder.command());
    try {
      Process process = builder.command(gated).start();
      watched = process;
      send(watchdog, Long.toString(process.pid()));
      var unused = process.onExit().thenRun(() -> forget(process));
      send(process, "");
      return process;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a program to its end. Throws with the end of its output if it fails or overruns. */
  public void run(String what, ProcessBuilder builder, Duration limit) {
    Path log = folder.resolve("last-command.log");
    Process process = start(builder.redirectErrorStream(true).redirectOutput(log.toFile()));
    if (!Await.on(() -> process.waitFor(limit.toSeconds(), TimeUnit.SECONDS))) {
      Programs.kill(process);
      throw new IllegalStateException(
          what + " took over " + limit.toSeconds() + " s:\n" + Programs.tail(log));
    }
    if (process.exitValue() != 0) {
      throw new IllegalStateException(what + " failed:\n" + Programs.tail(log));
    }
  }

  /** Leaves the folder in place when this workspace ends. */
  public synchronized void keepFolder() {
    send(watchdog, "keep");
  }

  /** Kills the process and removes the folder. Both are gone on return. */
  @Override
  public synchronized void close() {
    Process process = watched;
    if (process != null) {
      Programs.kill(process);
      forget(process);
    }
    try {
      watchdog.getOutputStream().close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Programs.awaitEnd(watchdog);
  }

  /** The system may reuse the id of a process that has ended, so the watchdog must not keep it. */
  private synchronized void forget(Process ended) {
    if (ended.equals(watched)) {
      watched = null;
      send(watchdog, "");
    }
  }

  private static void send(Process process, String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
