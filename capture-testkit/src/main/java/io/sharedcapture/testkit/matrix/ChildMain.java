package io.sharedcapture.testkit.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.Retries;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The application in a child JVM. It runs each line of its input as a command, on a thread of its
 * own, and prints the replies and all that the library reports. {@link App} is the other end.
 */
final class ChildMain {
  enum Command {
    START,
    SUBSCRIBE,
    LOAD,
    UNSUBSCRIBE,
    CONSUME,
    CATCH_UP,
    ARM,
    FREE
  }

  /** What a child is started with. Only the URL of the audit does not lead through a proxy. */
  record Arguments(
      String matrixClass,
      String sourceUrl,
      String sourceDatabase,
      String storeUrl,
      String targetUrl,
      String targetName,
      String targetFolder,
      String auditUrl) {
    static Arguments of(String[] words) {
      return new Arguments(
          words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
    }

    String[] toWords() {
      return new String[] {
        matrixClass,
        sourceUrl,
        sourceDatabase,
        storeUrl,
        targetUrl,
        targetName,
        targetFolder,
        auditUrl
      };
    }
  }

  static final String HOST_KEEPS_CURSORS = "host-keeps-cursors";

  private final Arguments arguments;
  private final PrintStream out;
  private final Hooks hooks;
  private volatile @Nullable CaptureStore store;
  private volatile @Nullable SharedCapture capture;

  private ChildMain(Arguments arguments, PrintStream out) {
    this.arguments = arguments;
    this.out = out;
    this.hooks = new Hooks(out::println);
  }

  public static void main(String[] words) throws Exception {
    ChildMain child = new ChildMain(Arguments.of(words), System.out);
    System.setOut(System.err); // What a sink prints must not pass for a reply.
    if (Setting.TRACE_ENGINE.isOn()) {
      child.followTheEngine();
    }
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = in.readLine()) != null; ) {
      List<String> call = List.of(line.split(" ", -1));
      new Thread(() -> child.answer(call), "call-" + call.get(0)).start();
    }
  }

  /** The engine's own trace shows when it is acknowledging a batch, and can hold it there. */
  private void followTheEngine() {
    System.setProperty("org.slf4j.simpleLogger.log.io.debezium.embedded", "trace");
    System.setErr(
        new PrintStream(System.err, true, UTF_8) {
          private boolean pollWasEmpty;

          @Override
          public void println(@Nullable String line) {
            super.println(line);
            if (line == null || !line.contains("io.debezium.embedded")) {
              return;
            } else if (line.endsWith("No offset to be committed.") && !pollWasEmpty) {
              hooks.pass(Hook.ACKNOWLEDGEMENT);
            }
            pollWasEmpty = line.endsWith("No records.");
          }
        });
  }

  private void answer(List<String> call) {
    String reply;
    try {
      reply = "done " + run(Command.valueOf(call.get(1)), call.subList(2, call.size()));
    } catch (CaptureException e) {
      reply = "refused " + e.reason() + " " + e.problem().detail();
    } catch (Exception | Error e) {
      e.printStackTrace(System.err);
      reply = "threw " + e;
    }
    out.println("reply " + call.get(0) + " " + reply.replace('\n', ' '));
  }

  private String run(Command command, List<String> words) throws Exception {
    switch (command) {
      case START -> start();
      case SUBSCRIBE ->
          capture().subscribe(words.stream().map(table -> request(table).changesOnly()).toList());
      case LOAD -> capture().subscribe(words.stream().map(this::request).toList());
      case UNSUBSCRIBE -> capture().unsubscribe(words.get(0));
      case CATCH_UP -> capture().awaitCaughtUp(Await.PATIENCE.dividedBy(4));
      case ARM ->
          hooks.arm(
              Hook.valueOf(words.get(0)),
              Hook.Action.valueOf(words.get(1)),
              Integer.parseInt(words.get(2)));
      case FREE -> hooks.free(Hook.valueOf(words.get(0)));
      case CONSUME -> {
        return consume(words);
      }
    }
    return "";
  }

  private void start() {
    CaptureStore opened =
        CaptureStore.open(
            arguments.storeUrl() + "&socketTimeout=" + Setting.STORE_TIMEOUT_MILLIS.value(),
            Stage.CAPTURE);
    store = opened;
    CaptureBuilder builder =
        SharedCapture.builder()
            .source(
                arguments.sourceUrl() + "&socketTimeout=" + Setting.SOURCE_TIMEOUT_MILLIS.value())
            .store(opened)
            .commitLimit(Setting.COMMIT_LIMIT.value())
            .logBudget(Setting.LOG_BUDGET.value())
            .replayWindow(Duration.ofSeconds(Setting.REPLAY_SECONDS.value()))
            .lease(Duration.ofSeconds(Setting.LEASE_SECONDS.value()))
            .loadChunk(Setting.CHUNK_ROWS.value(), 1 << 20)
            .listener(status -> tell("reader " + status.health(), status.problem()));
    if (Setting.WITHOUT_PARKING.isOn()) {
      builder.withoutParking();
    }
    if (Setting.REFUSE_IF_OWNED.isOn()) {
      builder.refuseIfOwned();
    }
    if (Setting.ALLOW_SAME_SERVER.isOn()) {
      builder.allowSameServer();
    }

    capture = builder.start();
  }

  private String consume(List<String> tables) throws Exception {
    Constructor<? extends SinkMatrix> constructor =
        Class.forName(arguments.matrixClass())
            .asSubclass(SinkMatrix.class)
            .getDeclaredConstructor();
    constructor.setAccessible(true);
    SinkMatrix matrix = constructor.newInstance();
    Target target =
        new Target(
            arguments.targetName(),
            Path.of(arguments.targetFolder()),
            Database.dataSource(arguments.targetUrl()));
    Watcher watcher =
        new Watcher(hooks, matrix.scenario().isPresent() ? Audit::identify : Audit::describe);
    CapturedLogSource source =
        CapturedLogSource.named(Objects.requireNonNull(store), tables.toArray(String[]::new))
            .withBatchLimit(Setting.BATCH_LIMIT.value(), 4 << 20)
            .withRetries(
                new Retries(
                    Setting.RETRY_LIMIT.value(), Duration.ofMillis(50), Duration.ofSeconds(1)))
            .withListener(
                status ->
                    tell(
                        "consumer " + status.subscription() + " " + status.state(),
                        status.problem()));
    Optional<Checkpoint> checkpoint = matrix.checkpoint(target);
    if (checkpoint.isEmpty() && Setting.HOST_CHECKPOINT.isOn()) {
      checkpoint = Optional.of(new TableCheckpoint(target.dataSource()));
    }
    if (checkpoint.isPresent()) {
      source = source.withCheckpoint(watcher.watch(checkpoint.get()));
    }
    if (matrix instanceof JdbcSinkMatrix jdbc) {
      source.consume(watcher.watch(jdbc.sink(target)));
    } else if (matrix instanceof CallbackSinkMatrix callback) {
      source.consume(
          watcher.watch(callback.sink(target), Database.dataSource(arguments.auditUrl())));
    }
    return checkpoint.isPresent() ? HOST_KEEPS_CURSORS : "";
  }

  private SubscriptionRequest request(String table) {
    return SubscriptionRequest.of(table, new TableName(arguments.sourceDatabase(), table));
  }

  private SharedCapture capture() {
    return Objects.requireNonNull(capture);
  }

  private void tell(String state, Optional<Problem> problem) {
    out.println(state + problem.map(why -> " " + why.reason() + " " + why.detail()).orElse(""));
  }
}
