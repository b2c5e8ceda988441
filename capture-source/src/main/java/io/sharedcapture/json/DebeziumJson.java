package io.sharedcapture.json;

import static io.sharedcapture.values.internal.Arguments.required;

import com.fasterxml.jackson.core.JsonGenerator;
import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SourceTransaction;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes changes as Debezium's MySQL connector does with its default settings, so that code which
 * reads its messages need not change. It is immutable.
 *
 * <p>Debezium alters a few values, such as a zero date or an unsigned number of 2<sup>63</sup> or
 * more. Those fail here with {@code VALUE_UNREPRESENTABLE}, unless {@link #allowingInexact} is set.
 */
public final class DebeziumJson {
  /** The version of Debezium whose form this is. */
  private static final String VERSION = "3.7.1.Final";

  /** It sorts after a server's own files, by text and by number, as a takeover needs. */
  private static final String FILE = "shared-capture.999999";

  private static final Pattern NOT_IN_TOPIC = Pattern.compile("[^a-zA-Z0-9._-]");
  private static final Pattern GTID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}:.*");

  /**
   * One message.
   *
   * @param topic the prefix, the database and the table, with dots between
   * @param key null if the table has no key, and for a truncate
   * @param value the envelope; null for the tombstone that follows a delete
   */
  public record Message(String topic, @Nullable String key, @Nullable String value) {}

  /** What one envelope tells. */
  private record Fact(
      String op,
      TableSchema table,
      @Nullable Row before,
      @Nullable Row after,
      long version,
      SourceTransaction transaction) {
    boolean isLoaded() {
      return op.equals("r");
    }
  }

  private final String prefix;
  private final boolean hasSchemas;
  private final boolean allowsInexact;

  private DebeziumJson(String prefix, boolean hasSchemas, boolean allowsInexact) {
    this.prefix = prefix;
    this.hasSchemas = hasSchemas;
    this.allowsInexact = allowsInexact;
  }

  /** Writes bare keys and envelopes, for a connector whose {@code topic.prefix} was this. */
  public static DebeziumJson of(String topicPrefix) {
    return new DebeziumJson(required(topicPrefix, "topic prefix"), false, false);
  }

  /** Writes each as a {@code schema} and a {@code payload}, as {@code schemas.enable=true} does. */
  public DebeziumJson withSchemas() {
    return new DebeziumJson(prefix, true, allowsInexact);
  }

  /**
   * Writes Debezium's stand-in for a value that its form cannot hold. The envelope then has one
   * more field, {@code exact}, with the true values as {@link ChangeJson} writes them.
   */
  public DebeziumJson allowingInexact() {
    return new DebeziumJson(prefix, hasSchemas, true);
  }

  /**
   * Returns a change's messages. A delete is followed by a tombstone, and a change of the key is a
   * delete, a tombstone and an insert.
   */
  public List<Message> messages(Change change) {
    return switch (change.kind()) {
      case LOAD -> List.of(message("r", change, null, change.after()));
      case INSERT -> List.of(message("c", change, null, change.after()));
      case DELETE -> delete(change);
      case UPDATE ->
          change.keyChanged()
              ? Stream.concat(
                      delete(change).stream(),
                      Stream.of(message("c", change, null, change.after())))
                  .toList()
              : List.of(message("u", change, change.before(), change.after()));
    };
  }

  /**
   * Returns the message for a truncate, which Debezium sends only if {@code skipped.operations}
   * allows it. Other events have none.
   *
   * @throws CaptureException with {@code UNLOGGED_CASCADE} for a cascade, which would be lost
   */
  public List<Message> messages(TableEvent event) {
    if (event instanceof TableEvent.Cascaded cascade) {
      throw new CaptureException(
          Reason.UNLOGGED_CASCADE,
          "A change to "
              + cascade.parent()
              + " can have cascaded into "
              + event.schema().name()
              + ", and Debezium's JSON has no form for that.",
          "To do without such changes, as Debezium does, subscribe with acceptingUnloggedCascades().");
    } else if (!(event instanceof TableEvent.Truncated)) {
      return List.of();
    }
    var now = new SourceTransaction("", Instant.now());
    return List.of(
        new Message(
            topic(event.schema()),
            null,
            value(new Fact("t", event.schema(), null, null, event.version(), now))));
  }

  private List<Message> delete(Change change) {
    Message delete = message("d", change, change.before(), null);
    return List.of(delete, new Message(delete.topic(), delete.key(), null));
  }

  private Message message(String op, Change change, @Nullable Row before, @Nullable Row after) {
    Fact fact =
        new Fact(op, change.schema(), before, after, change.version(), change.transaction());
    return new Message(topic(fact.table()), fact.table().hasKey() ? key(fact) : null, value(fact));
  }

  private String topic(TableSchema table) {
    return NOT_IN_TOPIC
        .matcher(prefix + "." + table.name().database() + "." + table.name().table())
        .replaceAll("_");
  }

  private String key(Fact fact) {
    Row row = fact.after() != null ? fact.after() : fact.before();
    List<Column> columns = fact.table().keyColumns();
    return document(
        DebeziumSchemas.key(topic(fact.table()), columns),
        json -> DebeziumValues.row(json, row, columns, fact.isLoaded()));
  }

  private String value(Fact fact) {
    List<Column> columns = fact.table().columns();
    return document(
        DebeziumSchemas.envelope(topic(fact.table()), columns),
        JsonText.object(
            json -> {
              json.writeFieldName("before");
              DebeziumValues.row(json, fact.before(), columns, false);
              json.writeFieldName("after");
              DebeziumValues.row(json, fact.after(), columns, fact.isLoaded());
              source(json, fact);
              json.writeNullField("transaction");
              json.writeStringField("op", fact.op());
              times(json, Instant.now());
              exact(json, fact);
            }));
  }

  private String document(JsonText.Part schema, JsonText.Part payload) {
    return JsonText.of(
        !hasSchemas
            ? payload
            : JsonText.object(
                json -> {
                  json.writeFieldName("schema");
                  schema.write(json);
                  json.writeFieldName("payload");
                  payload.write(json);
                }));
  }

  /** The log does not keep a row's place in the binlog. The version orders changes just as well. */
  private void source(JsonGenerator json, Fact fact) throws IOException {
    String id = fact.transaction().id();
    json.writeObjectFieldStart("source");
    json.writeStringField("version", VERSION);
    json.writeStringField("connector", "mysql");
    json.writeStringField("name", prefix);
    times(json, fact.transaction().commitTime());
    json.writeStringField("snapshot", String.valueOf(fact.isLoaded()));
    json.writeStringField("db", fact.table().name().database());
    json.writeNullField("sequence");
    json.writeStringField("table", fact.table().name().table());
    json.writeNumberField("server_id", 0);
    json.writeStringField("gtid", !fact.isLoaded() && GTID.matcher(id).matches() ? id : null);
    json.writeStringField("file", FILE);
    json.writeNumberField("pos", fact.version());
    json.writeNumberField("row", 0);
    json.writeNullField("thread");
    json.writeNullField("query");
    json.writeEndObject();
  }

  private static void times(JsonGenerator json, Instant time) throws IOException {
    json.writeNumberField("ts_ms", time.toEpochMilli());
    json.writeNumberField("ts_us", DebeziumValues.micros(time));
    json.writeNumberField("ts_ns", Instant.EPOCH.until(time, ChronoUnit.NANOS));
  }

  private void exact(JsonGenerator json, Fact fact) throws IOException {
    List<String> before = inexactColumns(fact.before());
    List<String> after = inexactColumns(fact.after());
    if (!before.isEmpty() || !after.isEmpty()) {
      json.writeObjectFieldStart("exact");
      exact(json, "before", fact.before(), before);
      exact(json, "after", fact.after(), after);
      json.writeEndObject();
    }
  }

  private static void exact(
      JsonGenerator json, String side, @Nullable Row row, List<String> columns) throws IOException {
    json.writeObjectFieldStart(side);
    for (String column : columns) {
      json.writeFieldName(column);
      ChangeJson.value(json, Objects.requireNonNull(row), column);
    }
    json.writeEndObject();
  }

  private List<String> inexactColumns(@Nullable Row row) {
    List<String> found = new ArrayList<>();
    for (int i = 0; row != null && i < row.schema().columns().size(); i++) {
      Column column = row.schema().columns().get(i);
      String why = DebeziumValues.whyInexact(row, i);
      if (why != null && !allowsInexact) {
        throw new CaptureException(
            Reason.VALUE_UNREPRESENTABLE,
            "A value in column %s of %s has no form in Debezium's JSON: it %s."
                .formatted(column.name(), row.schema().name(), why),
            "With allowingInexact() it is replaced as Debezium does, and the field 'exact' has the true value.");
      } else if (why != null) {
        found.add(column.name());
      }
    }
    return found;
  }
}
