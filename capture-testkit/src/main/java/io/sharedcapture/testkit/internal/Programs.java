package io.sharedcapture.testkit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Finds, runs and signals programs on a POSIX system. */
public final class Programs {
  private static final int TAIL_BYTES = 4000;

  private Programs() {}

  /** Looks a program up on the PATH. */
  public static Optional<Path> find(String name) {
    return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder, name).toAbsolutePath())
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  /** Runs a program that ends at once, and returns what it printed. Throws if it fails. */
  public static String output(List<String> command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
      int status = Await.on(process::waitFor);
      if (status != 0) {
        throw new IllegalStateException(
            command.get(0) + " ended with status " + status + ": " + output);
      }
      return output;
    } catch (IOException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Stops a process with SIGSTOP. */
  public static void freeze(Process process) {
    signal(process, "STOP");
  }

  /** Lets a stopped process go on. */
  public static void thaw(Process process) {
    signal(process, "CONT");
  }

  /** Sends SIGQUIT to a process that may have ended, and returns when it is gone. */
  public static void quit(Process process) {
    try {
      signal(process, "QUIT");
    } catch (IllegalStateException endedOrInterrupted) {
      process.toHandle().destroyForcibly();
    }
    awaitEnd(process);
  }

  /** Sends SIGKILL and returns when the process is gone. Its output can still be read. */
  public static void kill(Process process) {
    process.toHandle().destroyForcibly();
    awaitEnd(process);
  }

  /**
   * Waits, through any interrupt. Joining {@code onExit()} instead needs a thread of the common
   * pool, which on a small machine may have one alone, and that one blocked by the caller's lock.
   */
  static void awaitEnd(Process process) {
    boolean interrupted = false;
    while (process.isAlive()) {
      try {
        process.waitFor();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns the end of a log, for an error message. */
  public static String tail(Path log) {
    if (!Files.exists(log)) {
      return "";
    }
    try (var file = new RandomAccessFile(log.toFile(), "r")) {
      long length = file.length();
      byte[] tail = new byte[(int) Math.min(length, TAIL_BYTES)];
      file.seek(length - tail.length);
      file.readFully(tail);
      return new String(tail, UTF_8).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void signal(Process process, String name) {
    if (!process.isAlive()) {
      throw new IllegalStateException("Process " + process.pid() + " has ended");
    }
    output(List.of("sh", "-c", "kill -s \"$1\" \"$2\"", "sh", name, Long.toString(process.pid())));
  }
}
