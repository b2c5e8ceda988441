package io.sharedcapture.json;

import com.fasterxml.jackson.core.JsonGenerator;
import io.sharedcapture.change.Change;
import io.sharedcapture.change.EnumValue;
import io.sharedcapture.change.Geometry;
import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SetValue;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.Column;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The JSON that the command {@code tail} prints, as one line without its end. No value is rounded,
 * and no two values of a column print alike. Later versions may add fields.
 */
public final class ChangeJson {
  private ChangeJson() {}

  /** Returns a change's kind, table, version, transaction, commit time, key and both rows. */
  public static String of(Change change) {
    return JsonText.of(JsonText.object(json -> change(json, change)));
  }

  /**
   * Returns an event's kind, table and version, and the table's columns. A cascade has what it
   * tells, too.
   */
  public static String of(TableEvent event) {
    return JsonText.of(JsonText.object(json -> event(json, event)));
  }

  /** Returns a row's values by their columns' names. */
  public static String of(Row row) {
    return JsonText.of(json -> row(json, row, row.schema().columns()));
  }

  private static void change(JsonGenerator json, Change change) throws IOException {
    json.writeStringField("kind", change.kind().name());
    json.writeStringField("table", change.table().toString());
    json.writeNumberField("version", change.version());
    json.writeStringField("transaction", change.transaction().id());
    json.writeStringField("commitTime", change.commitTime().toString());
    json.writeFieldName("key");
    row(json, change.row(), change.schema().keyColumns());
    json.writeFieldName("before");
    row(json, change.before(), change.schema().columns());
    json.writeFieldName("after");
    row(json, change.after(), change.schema().columns());
  }

  private static void event(JsonGenerator json, TableEvent event) throws IOException {
    String kind = event.getClass().getSimpleName().replaceAll("(?<=.)(?=\\p{Upper})", "_");
    json.writeStringField("kind", kind.toUpperCase(Locale.ROOT));
    json.writeStringField("table", event.schema().name().toString());
    json.writeNumberField("version", event.version());
    json.writeFieldName("columns");
    JsonText.strings(json, event.schema().columnNames());
    if (event instanceof TableEvent.Cascaded cascade) {
      cascade(json, cascade);
    }
  }

  private static void cascade(JsonGenerator json, TableEvent.Cascaded event) throws IOException {
    json.writeStringField("transaction", event.transaction().id());
    json.writeStringField("parent", event.parent().toString());
    json.writeBooleanField("direct", event.isDirect());
    json.writeStringField("doubt", event.doubt().orElse(null));
    json.writeArrayFieldStart("firstSteps");
    for (TableEvent.Cascaded.Match step : event.firstSteps()) {
      Row set = step.set();
      json.writeStartObject();
      json.writeStringField("table", step.key().table().toString());
      json.writeFieldName("where");
      row(json, step.where(), step.where().schema().columns());
      json.writeFieldName("set");
      row(json, set, set == null ? List.of() : set.schema().columns());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private static void row(JsonGenerator json, @Nullable Row row, List<Column> columns)
      throws IOException {
    if (row == null) {
      json.writeNull();
      return;
    }
    json.writeStartObject();
    for (Column column : columns) {
      json.writeFieldName(column.name());
      value(json, row, column.name());
    }
    json.writeEndObject();
  }

  static void value(JsonGenerator json, Row row, String column) throws IOException {
    Object value = row.get(column);
    if (value == null) {
      json.writeNull();
    } else if (value instanceof String text) {
      json.writeString(text);
    } else if (value instanceof Number && !(value instanceof BigDecimal)) {
      json.writeNumber(value.toString());
    } else if (value instanceof byte[] bytes) {
      json.writeBinary(bytes);
    } else if (value instanceof EnumValue label && label.number() == 0) {
      json.writeNumber(0);
    } else if (value instanceof SetValue set) {
      JsonText.strings(json, set.labels());
    } else if (value instanceof RawText text) {
      json.writeStartObject();
      json.writeStringField("charset", text.charset());
      json.writeBinaryField("bytes", text.bytes());
      json.writeEndObject();
    } else if (value instanceof Geometry shape) {
      json.writeStartObject();
      json.writeNumberField("srid", shape.srid());
      json.writeBinaryField("wkb", shape.wkb());
      json.writeEndObject();
    } else if (value instanceof float[] vector) {
      JsonText.floats(json, vector);
    } else {
      json.writeString(row.getString(column));
    }
  }
}
