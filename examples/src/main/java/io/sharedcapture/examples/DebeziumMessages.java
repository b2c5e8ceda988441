package io.sharedcapture.examples;

import io.sharedcapture.change.Change;
import io.sharedcapture.json.DebeziumJson;
import io.sharedcapture.source.Sink;
import java.util.function.Consumer;

/** A sink for code that reads Debezium's messages. */
final class DebeziumMessages {
  private DebeziumMessages() {}

  /** {@code send} must return only once the message is safe. */
  static Sink to(Consumer<DebeziumJson.Message> send) {
    DebeziumJson debezium = DebeziumJson.of("shop").withSchemas();
    return Sink.appending(
        batch -> {
          for (Change change : batch.changes()) {
            debezium.messages(change).forEach(send); // each has a topic, a key and a value
          }
        });
  }
}
