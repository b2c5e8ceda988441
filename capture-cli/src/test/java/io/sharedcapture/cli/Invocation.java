package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** One command in this JVM, on a thread of its own. */
final class Invocation implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final Console console;
  private final CompletableFuture<Integer> status;

  Invocation(Map<String, String> environment, boolean terminal, String... arguments) {
    console = new Console(new PrintWriter(out), new PrintWriter(err), environment, terminal);
    status =
        CompletableFuture.supplyAsync(
            () -> Commands.run(console, arguments), work -> new Thread(work).start());
  }

  static void eventually(Supplier<String> evidence, BooleanSupplier condition) {
    long began = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - began > PATIENCE.toNanos()) {
        throw new AssertionError("Waited in vain:\n" + evidence.get());
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
  }

  /** Waits for the end, and checks the status. */
  Invocation exits(int expected) {
    eventually(this::all, status::isDone);
    assertThat(status.join()).as(all()).isEqualTo(expected);
    return this;
  }

  /** Waits until either stream has held a text this many times. */
  Invocation prints(String text, int times) {
    BooleanSupplier printed = () -> all().split(Pattern.quote(text), -1).length > times;
    eventually(this::all, () -> printed.getAsBoolean() || status.isDone());
    assertThat(printed.getAsBoolean()).as(all()).isTrue();
    return this;
  }

  Invocation prints(String text) {
    return prints(text, 1);
  }

  String out() {
    return out.toString();
  }

  String err() {
    return err.toString();
  }

  String all() {
    return out() + err();
  }

  @Override
  public void close() {
    console.stop();
    eventually(this::all, status::isDone);
  }
}
