package io.sharedcapture.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;

/** Makes the text of one JSON value. */
final class JsonText {
  private static final JsonFactory FACTORY = new JsonFactory();

  /** Writes a part of a document. */
  interface Part {
    void write(JsonGenerator json) throws IOException;
  }

  private JsonText() {}

  static String of(Part value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(text)) {
      value.write(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  static Part object(Part fields) {
    return json -> {
      json.writeStartObject();
      fields.write(json);
      json.writeEndObject();
    };
  }

  static void strings(JsonGenerator json, List<String> values) throws IOException {
    json.writeArray(values.toArray(String[]::new), 0, values.size());
  }

  static void floats(JsonGenerator json, float[] values) throws IOException {
    json.writeStartArray();
    for (float part : values) {
      json.writeNumber(part);
    }
    json.writeEndArray();
  }
}
