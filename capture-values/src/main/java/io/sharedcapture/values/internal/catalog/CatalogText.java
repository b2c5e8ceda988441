package io.sharedcapture.values.internal.catalog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sharedcapture.values.internal.row.MySqlCharset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Undoes the ways in which {@code information_schema} prints labels and expressions. */
final class CatalogText {
  private CatalogText() {}

  /** Returns the labels in {@code enum('a','b')}, and {@code ?} for one that is printed in hex. */
  static List<String> labels(String columnType) {
    List<String> labels = new ArrayList<>();
    for (int open = columnType.indexOf('\''); open >= 0; ) {
      int close = closingQuote(columnType, open);
      boolean hex = columnType.charAt(open - 1) == 'x';
      labels.add(hex ? "?" : unescape(columnType.substring(open + 1, close)));
      open = columnType.indexOf('\'', close + 1);
    }
    return labels;
  }

  /**
   * Returns an expression as SQL. The view escapes it once more, and shows each of its bytes as a
   * character. Those bytes are UTF-8, except in a literal that names another character set.
   */
  static String expression(String printed) {
    String bytes = unescape(printed, false);
    StringBuilder sql = new StringBuilder();
    for (int at = 0; at < bytes.length(); ) {
      char first = bytes.charAt(at);
      int end =
          first == '\'' || first == '`'
              ? Math.min(closingQuote(bytes, at) + 1, bytes.length())
              : at + 1;
      String token = bytes.substring(at, end);
      String text = fromUtf8(token);
      boolean foreign =
          first == '\''
              && token.chars().anyMatch(unit -> unit >= 0x80)
              && (text == null
                  || !(bytes.startsWith("_utf8mb", at - 8) || bytes.startsWith("_utf8", at - 5)));
      if (foreign && ISO_8859_1.newEncoder().canEncode(token)) {
        byte[] content = unescape(token.substring(1, token.length() - 1)).getBytes(ISO_8859_1);
        sql.append(" 0x").append(HexFormat.of().withUpperCase().formatHex(content));
      } else {
        sql.append(text != null ? text : token);
      }
      at = end;
    }
    return sql.toString();
  }

  private static @Nullable String fromUtf8(String token) {
    byte[] bytes = token.getBytes(ISO_8859_1);
    return token.chars().anyMatch(unit -> unit > 0xFF)
        ? null
        : MySqlCharset.UTF8MB4.decode(bytes, 0, bytes.length);
  }

  private static int closingQuote(String text, int open) {
    char quote = text.charAt(open);
    int at = open + 1;
    while (at < text.length()) {
      char next = text.charAt(at);
      if (next == quote && (at + 1 == text.length() || text.charAt(at + 1) != quote)) {
        return at;
      }
      at += next == quote || (next == '\\' && quote == '\'') ? 2 : 1;
    }
    return text.length();
  }

  private static String unescape(String literal) {
    return unescape(literal, true);
  }

  private static String unescape(String text, boolean quotesAreDoubled) {
    StringBuilder plain = new StringBuilder();
    int at = 0;
    while (at < text.length()) {
      char next = text.charAt(at++);
      if (at < text.length() && (next == '\\' || (next == '\'' && quotesAreDoubled))) {
        char escaped = text.charAt(at++);
        int known = "0nrZ".indexOf(escaped);
        next = known < 0 ? escaped : "\0\n\r\032".charAt(known);
      }
      plain.append(next);
    }
    return plain.toString();
  }
}
