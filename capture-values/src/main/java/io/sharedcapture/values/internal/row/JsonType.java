package io.sharedcapture.values.internal.row;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.Arrays;
import java.util.List;

/**
 * What a number or string in a JSON document's text stands for. The text does not show it: a
 * DECIMAL prints like a double, and a date like a string. The letters are stored.
 */
enum JsonType {
  INTEGER('i', "INTEGER"),
  UNSIGNED('u', "UNSIGNED INTEGER"),
  DOUBLE('f', "DOUBLE"),
  DECIMAL('n', "DECIMAL"),
  STRING('s', "STRING"),
  DATE('d', "DATE"),
  TIME('t', "TIME"),
  DATETIME('m', "DATETIME"),
  TIMESTAMP('z', "TIMESTAMP"),
  /** Bytes, which are printed in base64 behind the number of their field type. */
  OPAQUE('o', "BLOB,BIT,OPAQUE");

  private static final List<JsonType> ALL = List.of(values());

  final byte letter;
  private final String serverNames;

  JsonType(char letter, String serverNames) {
    this.letter = (byte) letter;
    this.serverNames = serverNames;
  }

  static JsonType of(byte letter) {
    for (JsonType type : ALL) {
      if (type.letter == letter) {
        return type;
      }
    }
    throw new MalformedBytesException("JSON has a value of unknown type");
  }

  /**
   * Returns SQL for the letters of a document's numbers and strings, in the order of {@link
   * JsonScalars#serverRank}. The path {@code $**[0]} would give the text's order, but in a time
   * that grows with the square of their count.
   */
  static String lettersSql(String document) {
    return """
        IFNULL(%s, (SELECT IFNULL(GROUP_CONCAT(%s ORDER BY capture_json.en, capture_json.mn SEPARATOR ''), '') \
        FROM JSON_TABLE(%s, '$' COLUMNS (\
        NESTED PATH '$**.*' COLUMNS (mn FOR ORDINALITY, m JSON PATH '$'), \
        NESTED PATH '$**[*]' COLUMNS (en FOR ORDINALITY, e JSON PATH '$'))) capture_json))"""
        .formatted(
            letterSql(document), letterSql("IFNULL(capture_json.m, capture_json.e)"), document);
  }

  boolean isNumber() {
    return this == INTEGER || this == UNSIGNED || this == DOUBLE || this == DECIMAL;
  }

  private static String letterSql(String value) {
    return ALL.stream()
        .flatMap(
            type ->
                Arrays.stream(type.serverNames.split(",", -1))
                    .map(name -> " WHEN '" + name + "' THEN '" + (char) type.letter + "'"))
        .collect(joining("", "CASE JSON_TYPE(" + value + ")", " END"));
  }
}
