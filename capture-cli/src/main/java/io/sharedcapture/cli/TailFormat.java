package io.sharedcapture.cli;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.json.ChangeJson;
import io.sharedcapture.json.DebeziumJson;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How {@code tail} turns what it reads into lines, each of them a JSON object. */
final class TailFormat {
  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description =
          "json, the default, or debezium: Debezium's envelopes, each with its key added.")
  String format = "json";

  @Option(
      names = "--topic-prefix",
      paramLabel = "NAME",
      description = "The source's name in Debezium's envelopes. Default: the capture's name.")
  @Nullable String topicPrefix;

  @Option(
      names = "--allow-inexact",
      description =
          "Where Debezium's form cannot hold a value, print its stand-in and add the true value, rather than stop.")
  boolean allowInexact;

  private @Nullable DebeziumJson debezium;

  /** Checks the options. It comes before anything is turned into lines. */
  void choose(String captureName) {
    if (format.strip().equalsIgnoreCase("debezium")) {
      DebeziumJson plain = DebeziumJson.of(Objects.requireNonNullElse(topicPrefix, captureName));
      debezium = allowInexact ? plain.allowingInexact() : plain;
    } else if (!format.strip().equalsIgnoreCase("json")) {
      throw UsageErrors.invalid("There is no such --format.", "Give json or debezium.");
    } else if (topicPrefix != null || allowInexact) {
      throw UsageErrors.invalid(
          "--topic-prefix and --allow-inexact are for Debezium's form.", "Add --format debezium.");
    }
  }

  List<String> lines(Change change) {
    return debezium == null ? List.of(ChangeJson.of(change)) : lines(debezium.messages(change));
  }

  /** An event that bears on rows and has no line in this format is told on standard error. */
  List<String> lines(TableEvent event, Console console) {
    List<String> lines =
        debezium == null ? List.of(ChangeJson.of(event)) : lines(debezium.messages(event));
    boolean routine =
        event instanceof TableEvent.Started
            || event instanceof TableEvent.LoadEnded
            || (event instanceof TableEvent.LoadBegan load && !load.reload());
    if (lines.isEmpty() && !routine) {
      console.note("Debezium's form has no line for " + ChangeJson.of(event));
    }
    return lines;
  }

  /** Adds a field to an object that has some. */
  static String with(String object, String field, @Nullable String json) {
    return object.substring(0, object.length() - 1) + ",\"" + field + "\":" + json + "}";
  }

  /** A tombstone serves Kafka's compaction alone. */
  private static List<String> lines(List<DebeziumJson.Message> messages) {
    return messages.stream()
        .flatMap(
            message ->
                Stream.ofNullable(message.value()).map(value -> with(value, "key", message.key())))
        .toList();
  }
}
