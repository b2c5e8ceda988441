package io.sharedcapture.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.PatternStatus;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.TablePattern;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The object that {@code status --json} prints. Every field is always present. */
record StatusJson(
    String capture, StoreStatus status, List<SkippedChange> skipped, List<String> alarms)
    implements JsonLines.Fields {

  @Override
  public void write(JsonGenerator json) throws IOException {
    json.writeStringField("capture", capture);
    json.writeBooleanField("readerRunning", status.readerRunning());
    problem(json, "readerProblem", status.readerProblem());
    json.writeStringField("resumePoint", status.resumePoint().orElse(null));
    json.writeNumberField("logBytes", status.logBytes());
    json.writeNumberField("budgetBytes", status.budgetBytes());
    json.writeFieldName("alarms");
    JsonLines.strings(json, alarms);
    json.writeArrayFieldStart("patterns");
    for (PatternStatus each : status.patterns()) {
      pattern(json, each);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("subscriptions");
    for (SubscriptionStatus each : status.subscriptions()) {
      subscription(json, each);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("skipped");
    for (SkippedChange skip : skipped) {
      json.writeStartObject();
      json.writeStringField("subscription", skip.subscription());
      json.writeNumberField("version", skip.version());
      json.writeStringField("time", skip.time().toString());
      json.writeStringField("note", skip.note());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void pattern(JsonGenerator json, PatternStatus status) throws IOException {
    TablePattern tables = status.pattern().request().pattern().orElseThrow();
    json.writeStartObject();
    json.writeStringField("name", status.pattern().name());
    json.writeStringField("pattern", tables.text());
    json.writeFieldName("exclusions");
    JsonLines.strings(json, tables.exclusions());
    json.writeStringField("state", status.pattern().state().name());
    json.writeFieldName("subscriptions");
    JsonLines.strings(
        json, status.tables().stream().map(each -> each.subscription().name()).toList());
    json.writeNumberField("lagChanges", status.lagChanges());
    json.writeNumberField("lagMillis", status.lag().toMillis());
    json.writeNumberField("heldBytes", status.heldBytes());
    problem(json, "problem", status.pattern().problem());
    json.writeEndObject();
  }

  private static void subscription(JsonGenerator json, SubscriptionStatus status)
      throws IOException {
    Subscription subscription = status.subscription();
    json.writeStartObject();
    json.writeStringField("name", subscription.name());
    json.writeStringField("table", subscription.table().toString());
    json.writeFieldName("columns");
    JsonLines.strings(json, subscription.request().columns());
    json.writeStringField("state", subscription.state().name());
    json.writeNumberField("generation", subscription.generation());
    json.writeBooleanField("hasConsumer", status.hasConsumer());
    json.writeNumberField("lagChanges", status.lagChanges());
    json.writeNumberField("lagMillis", status.lag().toMillis());
    json.writeNumberField("heldBytes", status.heldBytes());
    json.writeFieldName("load");
    if (status.load().isPresent()) {
      SubscriptionStatus.Load load = status.load().get();
      json.writeStartObject();
      json.writeNumberField("rows", load.rows());
      json.writeNumberField("estimatedRows", load.estimatedRows());
      json.writeNumberField("rowsPerSecond", Math.round(load.rowsPerSecond()));
      json.writeEndObject();
    } else {
      json.writeNull();
    }
    json.writeFieldName("parked");
    if (status.parked().isPresent()) {
      SubscriptionStatus.Parked parked = status.parked().get();
      json.writeStartObject();
      json.writeStringField("place", parked.place());
      json.writeStringField(
          "binlogExpires", parked.binlogExpires().map(Instant::toString).orElse(null));
      problem(json, "warning", parked.warning());
      json.writeEndObject();
    } else {
      json.writeNull();
    }
    problem(json, "problem", status.problem());
    json.writeEndObject();
  }

  private static void problem(JsonGenerator json, String field, Optional<Problem> problem)
      throws IOException {
    if (problem.isEmpty()) {
      json.writeNullField(field);
      return;
    }
    json.writeObjectFieldStart(field);
    json.writeStringField("reason", problem.get().reason().name());
    json.writeStringField("detail", problem.get().detail());
    json.writeStringField("remedy", problem.get().remedy());
    json.writeEndObject();
  }
}
