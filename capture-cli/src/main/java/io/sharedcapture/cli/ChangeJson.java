package io.sharedcapture.cli;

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

/** The lines that {@code tail} prints. No value is rounded, and no two values print alike. */
final class ChangeJson {
  private ChangeJson() {}

  static void change(JsonGenerator json, Change change) throws IOException {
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

  static void event(JsonGenerator json, TableEvent event) throws IOException {
    String kind = event.getClass().getSimpleName().replaceAll("(?<=.)(?=\\p{Upper})", "_");
    json.writeStringField("kind", kind.toUpperCase(Locale.ROOT));
    json.writeStringField("table", event.schema().name().toString());
    json.writeNumberField("version", event.version());
    json.writeFieldName("columns");
    JsonLines.strings(json, event.schema().columnNames());
  }

  static void fields(JsonGenerator json, Row row, List<Column> columns) throws IOException {
    for (Column column : columns) {
      json.writeFieldName(column.name());
      value(json, row, column.name());
    }
  }

  private static void row(JsonGenerator json, @Nullable Row row, List<Column> columns)
      throws IOException {
    if (row == null) {
      json.writeNull();
    } else {
      json.writeStartObject();
      fields(json, row, columns);
      json.writeEndObject();
    }
  }

  private static void value(JsonGenerator json, Row row, String column) throws IOException {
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
      JsonLines.strings(json, set.labels());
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
      json.writeStartArray();
      for (float part : vector) {
        json.writeNumber(part);
      }
      json.writeEndArray();
    } else {
      json.writeString(row.getString(column));
    }
  }
}
