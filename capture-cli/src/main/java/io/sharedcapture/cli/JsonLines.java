package io.sharedcapture.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;

/** Writes JSON objects, one to a line. */
final class JsonLines {
  private final JsonFactory factory =
      JsonFactory.builder()
          .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
          .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
          .build();
  private final PrintWriter out;

  /** Writes an object's fields. */
  interface Fields {
    void write(JsonGenerator json) throws IOException;
  }

  JsonLines(PrintWriter out) {
    this.out = out;
  }

  void write(Fields fields) {
    try (JsonGenerator json = factory.createGenerator(out)) {
      json.writeStartObject();
      fields.write(json);
      json.writeEndObject();
      json.writeRaw('\n');
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void strings(JsonGenerator json, List<String> values) throws IOException {
    json.writeArray(values.toArray(String[]::new), 0, values.size());
  }
}
