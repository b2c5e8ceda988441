package io.sharedcapture.json;

import com.fasterxml.jackson.core.JsonGenerator;
import io.sharedcapture.schema.Column;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The schemas that Kafka Connect puts before Debezium's keys and envelopes. They leave out columns'
 * defaults, which its converter would put in the place of every NULL.
 */
final class DebeziumSchemas {
  private static final String DATA = "io.debezium.data.";
  private static final String TIME = "io.debezium.time.";

  /** A schema. A name of Debezium's own has a version. */
  private record Type(
      String type, String name, int version, Map<String, String> parameters, List<Field> fields) {
    static Type plain(String type) {
      return new Type(type, "", 0, Map.of(), List.of());
    }

    static Type named(String type, String name, Map<String, String> parameters) {
      return new Type(type, name, 1, parameters, List.of());
    }

    static Type struct(String name, int version, List<Field> fields) {
      return new Type("struct", name, version, Map.of(), fields);
    }
  }

  private record Field(String name, Type type, boolean optional) {}

  private static final Type SOURCE =
      Type.struct(
          "io.debezium.connector.mysql.Source",
          1,
          Stream.of(
                  fields("version string, connector string, name string, ts_ms int64"),
                  List.of(
                      new Field(
                          "snapshot",
                          Type.named(
                              "string",
                              DATA + "Enum",
                              Map.of(
                                  "allowed",
                                  "true,first,first_in_data_collection,last_in_data_collection,last,false,incremental")),
                          true)),
                  fields(
                      "db string, sequence string?, ts_us int64?, ts_ns int64?, table string?, server_id int64, gtid string?, file string, pos int64, row int32, thread int64?, query string?"))
              .flatMap(List::stream)
              .toList());

  private static final Type TRANSACTION =
      Type.struct(
          "event.block", 1, fields("id string, total_order int64, data_collection_order int64"));

  private DebeziumSchemas() {}

  static JsonText.Part key(String topic, List<Column> columns) {
    return json -> write(json, new Field("", row(topic + ".Key", columns), false));
  }

  static JsonText.Part envelope(String topic, List<Column> columns) {
    return json -> {
      Type row = row(topic + ".Value", columns);
      List<Field> fields =
          new ArrayList<>(
              List.of(
                  new Field("before", row, true),
                  new Field("after", row, true),
                  new Field("source", SOURCE, false),
                  new Field("transaction", TRANSACTION, true)));
      fields.addAll(fields("op string, ts_ms int64?, ts_us int64?, ts_ns int64?"));
      write(json, new Field("", Type.struct(topic + ".Envelope", 2, fields), false));
    };
  }

  private static Type row(String name, List<Column> columns) {
    return Type.struct(
        name,
        0,
        columns.stream()
            .map(column -> new Field(column.name(), type(column), column.nullable()))
            .toList());
  }

  private static Type type(Column column) {
    return switch (column.type()) {
      case TINYINT -> Type.plain(column.unsigned() ? "int16" : "int8");
      case SMALLINT -> Type.plain(column.unsigned() ? "int32" : "int16");
      case MEDIUMINT -> Type.plain("int32");
      case INT -> Type.plain(column.unsigned() ? "int64" : "int32");
      case BIGINT -> Type.plain("int64");
      case FLOAT, DOUBLE -> Type.plain(DebeziumValues.isDouble(column) ? "double" : "float");
      case DECIMAL ->
          Type.named(
              "bytes",
              "org.apache.kafka.connect.data.Decimal",
              Map.of(
                  "scale",
                  String.valueOf(column.scale()),
                  "connect.decimal.precision",
                  String.valueOf(column.length())));
      case BIT ->
          column.length() == 1
              ? Type.plain("boolean")
              : Type.named(
                  "bytes", DATA + "Bits", Map.of("length", String.valueOf(column.length())));
      case YEAR -> Type.named("int32", TIME + "Year", Map.of());
      case DATE -> Type.named("int32", TIME + "Date", Map.of());
      case TIME -> Type.named("int64", TIME + "MicroTime", Map.of());
      case DATETIME ->
          Type.named(
              "int64",
              TIME
                  + (column.scale() <= DebeziumValues.MILLIS_DIGITS
                      ? "Timestamp"
                      : "MicroTimestamp"),
              Map.of());
      case TIMESTAMP -> Type.named("string", TIME + "ZonedTimestamp", Map.of());
      case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> Type.plain("string");
      case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> Type.plain("bytes");
      case ENUM -> Type.named("string", DATA + "Enum", allowed(column));
      case SET -> Type.named("string", DATA + "EnumSet", allowed(column));
      case JSON -> Type.named("string", DATA + "Json", Map.of());
      case VECTOR -> Type.named("array", DATA + "FloatVector", Map.of());
      case GEOMETRY ->
          DebeziumValues.isPoint(column)
              ? Type.struct(
                  DATA + "geometry.Point", 1, fields("x double, y double, wkb bytes?, srid int32?"))
              : Type.struct(
                  DATA + "geometry.Geometry", 2, fields("wkb bytes, srid int32?, extensions map?"));
    };
  }

  private static Map<String, String> allowed(Column column) {
    return Map.of(
        "allowed",
        column.labels().stream()
            .map(label -> label.replace(",", "\\,"))
            .collect(Collectors.joining(",")));
  }

  /** Reads names and plain types, of which a question mark follows the optional ones. */
  private static List<Field> fields(String list) {
    return Stream.of(list.split(", ", -1))
        .map(field -> field.split("[ ?]", -1))
        .map(words -> new Field(words[0], Type.plain(words[1]), words.length > 2))
        .toList();
  }

  private static void write(JsonGenerator json, Field field) throws IOException {
    Type type = field.type();
    json.writeStartObject();
    json.writeStringField("type", type.type());
    if (type.type().equals("array")) {
      json.writeFieldName("items");
      write(json, new Field("", Type.plain("float"), false));
    } else if (type.type().equals("map")) {
      for (String part : List.of("keys", "values")) {
        json.writeFieldName(part);
        write(json, new Field("", Type.plain("string"), false));
      }
    } else if (type.type().equals("struct")) {
      json.writeArrayFieldStart("fields");
      for (Field each : type.fields()) {
        write(json, each);
      }
      json.writeEndArray();
    }
    json.writeBooleanField("optional", field.optional());
    if (!type.name().isEmpty()) {
      json.writeStringField("name", type.name());
    }
    if (type.version() > 0) {
      json.writeNumberField("version", type.version());
    }
    if (!type.parameters().isEmpty()) {
      json.writeObjectFieldStart("parameters");
      for (Map.Entry<String, String> parameter : new TreeMap<>(type.parameters()).entrySet()) {
        json.writeStringField(parameter.getKey(), parameter.getValue());
      }
      json.writeEndObject();
    }
    if (!field.name().isEmpty()) {
      json.writeStringField("field", field.name());
    }
    json.writeEndObject();
  }
}
