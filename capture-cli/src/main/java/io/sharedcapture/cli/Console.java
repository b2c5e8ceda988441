package io.sharedcapture.cli;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** What a command has of its process: output, the environment, and the request to stop. */
final class Console {
  private static final String ERASE_LINE = "\r\033[K";

  private final BufferedReader in;
  private final PrintWriter out;
  private final PrintWriter err;
  private final Map<String, String> environment;
  private final boolean terminal;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile boolean stopsCleanly;
  private boolean showsProgress;

  Console(
      Reader in,
      PrintWriter out,
      PrintWriter err,
      Map<String, String> environment,
      boolean terminal) {
    this.in = new BufferedReader(in);
    this.out = out;
    this.err = err;
    this.environment = environment;
    this.terminal = terminal;
  }

  PrintWriter out() {
    return out;
  }

  Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }

  boolean isTerminal() {
    return terminal;
  }

  /** Prints a result. */
  synchronized void say(String line) {
    progress("");
    out.println(line);
    out.flush();
  }

  /** Prints what is not a result, on standard error. */
  synchronized void note(String line) {
    progress("");
    err.println(Passwords.mask(line));
    err.flush();
  }

  /** Returns the answer to a question, which is empty if there is no input. */
  String ask(String question) {
    note(question);
    try {
      return Objects.requireNonNullElse(in.readLine(), "").strip();
    } catch (IOException closed) {
      return "";
    }
  }

  void bug(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    note("Shared Capture failed unexpectedly. Please report this.\n" + trace);
  }

  /** Shows a line on a terminal until anything else is printed. An empty one removes it. */
  synchronized void progress(String line) {
    if (terminal && (showsProgress || !line.isEmpty())) {
      out.print(ERASE_LINE + line);
      out.flush();
      showsProgress = !line.isEmpty();
    }
  }

  /** Promises that the command heeds {@link #awaitStop}, so that the process waits for it. */
  void stopCleanly() {
    stopsCleanly = true;
  }

  /** Asks the command to stop, and returns whether it will. */
  boolean stop() {
    stopped.countDown();
    return stopsCleanly;
  }

  /** Waits at most this long, and returns whether the command should stop. */
  boolean awaitStop(Duration time) {
    try {
      return stopped.await(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }
}
