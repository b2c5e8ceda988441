package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** One command in this JVM, on a thread of its own. */
final class Invocation implements AutoCloseable {

  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final Console console;
  private final CompletableFuture<Integer> status;

  Invocation(Map<String, String> environment, boolean terminal, String... arguments) {
    this("", environment, terminal, arguments);
  }

  Invocation(String input, Map<String, String> environment, boolean terminal, String... arguments) {
    console =
        new Console(
            new StringReader(input),
            new PrintWriter(out),
            new PrintWriter(err),
            environment,
            terminal);
    status =
        CompletableFuture.supplyAsync(
            () -> Commands.run(console, arguments), work -> new Thread(work).start());
  }

  /** Waits for the end, and checks the status. */
  Invocation exits(int expected) {
    Await.until(this::all, status::isDone);
    assertThat(status.join()).as(all()).isEqualTo(expected);
    return this;
  }

  /** Waits until either stream has held a text this many times. */
  Invocation prints(String text, int times) {
    BooleanSupplier printed = () -> all().split(Pattern.quote(text), -1).length > times;
    Await.until(this::all, () -> printed.getAsBoolean() || status.isDone());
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
    Await.until(this::all, status::isDone);
  }
}
