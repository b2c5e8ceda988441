package io.sharedcapture.testkit.matrix;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A child JVM with a capture and its consumers, as a case sees it. */
final class App implements AutoCloseable {
  private static final int SIGKILLED = 128 + 9;

  /** A command that the child is working on. */
  final class Call {
    private final String prefix;
    private final Command command;

    private Call(int number, Command command) {
      this.prefix = "reply " + number + " ";
      this.command = command;
    }

    boolean isAnswered() {
      return find(prefix).isPresent();
    }

    boolean succeeds() {
      return reply().startsWith("done");
    }

    /** Waits for the command to succeed, and returns what it gave. */
    String await() {
      assertTrue(succeeds(), () -> "The child's " + command + " " + reply());
      return reply().substring("done".length()).strip();
    }

    void awaitRefusal(Reason reason) {
      assertTrue(
          reply().startsWith("refused " + reason + " "),
          () -> "Expected " + reason + " from the child's " + command + ", and got: " + reply());
      evidence.note(command + " refused with " + reason);
    }

    private String reply() {
      return awaitLine(prefix).substring(prefix.length());
    }
  }

  private final ChildJvm jvm;
  private final Evidence evidence;
  private final List<String> lines = new ArrayList<>();
  private int calls;
  private boolean closed;
  private boolean hostKeepsCursors;

  App(ChildJvm jvm, Evidence evidence) {
    this.jvm = jvm;
    this.evidence = evidence;
  }

  Call call(Command command, String... words) {
    List<String> line = new ArrayList<>(List.of(String.valueOf(++calls), command.name()));
    line.addAll(List.of(words));
    jvm.send(String.join(" ", line));
    return new Call(calls, command);
  }

  /** Starts one consumer for these tables' subscriptions. */
  void consume(String... tables) {
    hostKeepsCursors = call(Command.CONSUME, tables).await().equals(ChildMain.HOST_KEEPS_CURSORS);
  }

  boolean hostKeepsCursors() {
    return hostKeepsCursors;
  }

  void arm(Hook hook, Hook.Action action) {
    arm(hook, action, 0);
  }

  /** Arms a hook that lets some passes through first. */
  void arm(Hook hook, Hook.Action action, int passes) {
    call(Command.ARM, hook.name(), action.name(), String.valueOf(passes)).await();
  }

  void free(Hook hook) {
    call(Command.FREE, hook.name()).await();
  }

  void awaitStruck(Hook hook) {
    awaitLine("struck " + hook);
    evidence.note("struck at " + hook);
  }

  long strikes(Hook hook) {
    return count("struck " + hook);
  }

  long passes(Hook hook) {
    return count("passed " + hook);
  }

  // These four return as soon as the child has reported the state, even if it has left it since.

  void awaitReader(Health health) {
    awaitLine("reader " + health);
  }

  void awaitReader(Health health, Reason reason) {
    awaitLine("reader " + health + " " + reason);
    evidence.note("reader " + health + " with " + reason);
  }

  void awaitConsumer(String table, State state) {
    awaitLine("consumer " + table + " " + state);
  }

  void awaitConsumer(String table, State state, Reason reason) {
    awaitLine("consumer " + table + " " + state + " " + reason);
    evidence.note("consumer " + state + " with " + reason);
  }

  boolean hasReported(String table, State state) {
    return find("consumer " + table + " " + state).isPresent();
  }

  String output() {
    return jvm.output();
  }

  boolean isAlive() {
    return jvm.isAlive();
  }

  void kill() {
    jvm.kill();
    assertEquals(SIGKILLED, jvm.awaitExit(), "The child's exit status");
    evidence.note("SIGKILL");
  }

  void freeze() {
    jvm.freeze();
    evidence.note("SIGSTOP");
  }

  void thaw() {
    jvm.thaw();
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      jvm.close();
    }
  }

  private String awaitLine(String prefix) {
    Await.until(
        "the child says '" + prefix.strip() + "'",
        () -> find(prefix).isPresent() || !jvm.isAlive());
    return find(prefix)
        .orElseThrow(() -> new AssertionError("The child ended before it said '" + prefix + "'"));
  }

  private Optional<String> find(String prefix) {
    lines.addAll(jvm.takeLines());
    return lines.stream().filter(line -> line.startsWith(prefix)).findFirst();
  }

  private long count(String whole) {
    lines.addAll(jvm.takeLines());
    return lines.stream().filter(whole::equals).count();
  }
}
