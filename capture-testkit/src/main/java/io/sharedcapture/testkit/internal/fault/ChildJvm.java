package io.sharedcapture.testkit.internal.fault;

import static io.sharedcapture.testkit.internal.Await.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.Programs;
import io.sharedcapture.testkit.internal.Workspace;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A main class running in another JVM on this one's class path, for a test to kill or freeze. It
 * never outlives this JVM, and its temporary files go with it. It inherits the system properties
 * that start with {@code sharedcapture.}. Needs a POSIX shell.
 *
 * <p>A wait that fails throws an {@link AssertionError} with the end of the child's output.
 */
public final class ChildJvm implements AutoCloseable {
  private static final List<String> FLAGS =
      List.of(
          "-XX:TieredStopAtLevel=1",
          "-XX:+UseSerialGC",
          "-XX:-UsePerfData",
          "-Xshare:auto",
          // A child's life is mostly the loading of classes, and verifying them is a fifth of that.
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-BytecodeVerificationRemote",
          "-XX:-PrintWarnings",
          "-ea",
          "--enable-native-access=ALL-UNNAMED",
          "-Dfile.encoding=UTF-8",
          "-Dstdout.encoding=UTF-8",
          "-Dstderr.encoding=UTF-8");

  private final Workspace workspace;
  private final Process process;
  private final Path log;
  private final Thread reader = new Thread(this::readLines, "child-jvm-output");

  /** Lines that no wait has taken yet. An empty value marks the end. */
  private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

  private ChildJvm(Workspace workspace, Process process, Path log) {
    this.workspace = workspace;
    this.process = process;
    this.log = log;
  }

  /** Starts a child whose output is kept until it is closed. */
  public static ChildJvm start(Class<?> main, String... arguments) {
    return launch(null, List.of(), main, arguments);
  }

  /**
   * Starts a child whose output outlasts it.
   *
   * @param log the file to which its standard output and error are appended
   * @param jvmOptions such as {@code -Xmx256m}; they override the defaults
   */
  public static ChildJvm start(
      Path log, List<String> jvmOptions, Class<?> main, String... arguments) {
    return launch(log, jvmOptions, main, arguments);
  }

  private static ChildJvm launch(
      @Nullable Path chosenLog, List<String> jvmOptions, Class<?> main, String[] arguments) {
    Workspace workspace = Workspace.temporary("jvm");
    try {
      List<String> command = java(workspace.folder());
      command.addAll(jvmOptions);
      command.add(main.getName());
      command.addAll(List.of(arguments));
      Path log = chosenLog != null ? chosenLog : workspace.folder().resolve("output.log");
      var builder = new ProcessBuilder(command).redirectError(Redirect.appendTo(log.toFile()));
      builder.environment().put("CLASSPATH", classPath());
      var child = new ChildJvm(workspace, workspace.start(builder), log);
      child.reader.setDaemon(true);
      child.reader.start();
      return child;
    } catch (RuntimeException e) {
      workspace.close();
      throw e;
    }
  }

  private static List<String> java(Path temporaryFolder) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(FLAGS);
    command.add("-Djava.io.tmpdir=" + temporaryFolder);
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("sharedcapture."))
        .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
    return command;
  }

  /** Surefire and Failsafe may start a JVM on a jar that holds only a manifest. */
  private static String classPath() {
    return System.getProperty("surefire.test.class.path", System.getProperty("java.class.path"));
  }

  /** Returns the child's process id. */
  public long pid() {
    return process.pid();
  }

  /** Returns whether the child exists, running or frozen. */
  public boolean isAlive() {
    return process.isAlive();
  }

  /** Writes a line to the child's standard input, in UTF-8. */
  public synchronized void send(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException("The child takes no input:\n" + Programs.tail(log), e);
    }
  }

  /** Returns the next line of the child's standard output, waiting up to a minute. */
  public String readLine() {
    return awaitLine("");
  }

  /** Skips to the next line with the prefix and returns all of it, waiting up to a minute. */
  public String awaitLine(String prefix) {
    return awaitLine(prefix, PATIENCE);
  }

  /** Like {@link #awaitLine(String)}, with a limit. Fails at once if the child ends first. */
  public String awaitLine(String prefix, Duration limit) {
    long start = System.nanoTime();
    while (true) {
      long left = limit.toNanos() - (System.nanoTime() - start);
      if (!Await.within(Duration.ofNanos(left), () -> !lines.isEmpty())) {
        throw failure("printed no line starting '" + prefix + "' in " + limit.toMillis() + " ms");
      }
      String line =
          lines
              .element()
              .orElseThrow(() -> failure("ended before a line starting '" + prefix + "'"));
      lines.remove();
      if (line.startsWith(prefix)) {
        return line;
      }
    }
  }

  /** Takes the lines of standard output that have arrived and that no wait has taken. */
  public List<String> takeLines() {
    List<String> taken = new ArrayList<>();
    while (!lines.isEmpty() && lines.element().isPresent()) {
      taken.add(lines.remove().orElseThrow());
    }
    return taken;
  }

  /** Returns the child's exit status, waiting up to a minute for it to end. */
  public int awaitExit() {
    if (!Await.on(() -> process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS))) {
      throw failure("did not end");
    }
    awaitOutput();
    return process.exitValue();
  }

  /** Returns all that the child has written to its standard output and error. */
  public String output() {
    try {
      return new String(Files.readAllBytes(log), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends SIGKILL, and returns when the child is gone. What it printed can still be read. */
  public void kill() {
    Programs.kill(process);
    awaitOutput();
  }

  /** Stops the child with SIGSTOP. Its connections stay open. */
  public void freeze() {
    Programs.freeze(process);
  }

  /** Lets a frozen child go on. */
  public void thaw() {
    Programs.thaw(process);
  }

  /** Kills the child if it lives, and removes its temporary files. */
  @Override
  public void close() {
    try {
      kill();
    } finally {
      workspace.close();
    }
  }

  private void readLines() {
    try (BufferedReader in = process.inputReader(UTF_8);
        OutputStream copy = Files.newOutputStream(log, CREATE, APPEND)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        copy.write((line + "\n").getBytes(UTF_8));
        lines.add(Optional.of(line));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      lines.add(Optional.empty());
    }
  }

  private void awaitOutput() {
    if (!Await.within(PATIENCE, () -> !reader.isAlive())) {
      throw failure("has ended, but another process keeps its output open");
    }
  }

  private AssertionError failure(String what) {
    return new AssertionError(
        "The child JVM " + what + ". Its output ends:\n" + Programs.tail(log));
  }
}
