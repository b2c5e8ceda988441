package io.sharedcapture.schema;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.util.ArrayList;
import java.util.List;

/**
 * A table's full name. Both parts are plain names without quotes, and are compared exactly.
 *
 * @param database the database, which MySQL also calls the schema
 * @param table the table within it
 */
public record TableName(String database, String table) {
  public TableName {
    if (database.isEmpty() || table.isEmpty()) {
      throw unreadable(database + "." + table, "has an empty part");
    }
  }

  /**
   * Reads {@code database.table} as a person types it. Either part may stand in backticks or double
   * quotes, and must if it holds a dot or begins with a quote or space. Spaces around a part are
   * dropped; spaces inside it are kept.
   *
   * @throws CaptureException with {@code INVALID_ARGUMENT} unless the text has exactly two parts
   */
  public static TableName parse(String asTyped) {
    List<String> parts = new ArrayList<>();
    int at = readPart(required(asTyped, "table's name"), 0, parts);
    while (at < asTyped.length()) {
      at = readPart(asTyped, at + 1, parts);
    }
    if (parts.contains("")) {
      throw unreadable(asTyped, "has an empty part");
    }
    if (parts.size() != 2) {
      throw unreadable(asTyped, parts.size() == 1 ? "names no database" : "has more than one dot");
    }
    return new TableName(parts.get(0), parts.get(1));
  }

  /** Returns any name in backticks, so that a statement takes it as a name under every SQL mode. */
  public static String quote(String identifier) {
    return '`' + identifier.replace("`", "``") + '`';
  }

  /** Returns the name as it goes into a statement. {@link #parse} reads it back unchanged. */
  public String quoted() {
    return quote(database) + '.' + quote(table);
  }

  /** Returns {@code database.table} without quotes, for people to read. */
  @Override
  public String toString() {
    return database + '.' + table;
  }

  /**
   * Adds the part that begins at {@code from}, and returns the place of the dot or end after it.
   */
  private static int readPart(String text, int from, List<String> parts) {
    int start = skipSpaces(text, from);
    if (!text.startsWith("`", start) && !text.startsWith("\"", start)) {
      int dot = text.indexOf('.', start);
      int end = dot < 0 ? text.length() : dot;
      parts.add(text.substring(start, end).strip());
      return end;
    }
    String quote = text.substring(start, start + 1);
    int close = text.indexOf(quote, start + 1);
    while (close >= 0 && text.startsWith(quote, close + 1)) {
      close = text.indexOf(quote, close + 2);
    }
    if (close < 0) {
      throw unreadable(text, "has a quote that is not closed");
    }
    parts.add(text.substring(start + 1, close).replace(quote + quote, quote));
    int end = skipSpaces(text, close + 1);
    if (end < text.length() && text.charAt(end) != '.') {
      throw unreadable(text, "goes on after a closing quote");
    }
    return end;
  }

  private static int skipSpaces(String text, int from) {
    int at = from;
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
    return at;
  }

  private static CaptureException unreadable(String text, String fault) {
    return new CaptureException(
        Reason.INVALID_ARGUMENT,
        "The table name '" + text + "' " + fault + ".",
        "Write it as database.table, with backticks around a part that holds a dot, as in"
            + " shop.`orders.2024`.");
  }
}
