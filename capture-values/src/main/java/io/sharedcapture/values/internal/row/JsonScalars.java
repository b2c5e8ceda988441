package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/** Walks over the numbers and strings in a JSON document's text. Keys are not among them. */
final class JsonScalars {
  private static final int SURELY_SIGNED_DIGITS = 9;

  /** A container that is being read: an array at an index, or an object at a quoted key. */
  private static final class Level {
    final int number;
    final boolean isArray;
    int index;
    int keyStart;
    int keyEnd;
    boolean expectsKey;

    Level(int number, boolean isArray) {
      this.number = number;
      this.isArray = isArray;
      expectsKey = !isArray;
    }
  }

  private final byte[] text;
  private final List<Level> levels = new ArrayList<>(List.of(new Level(0, true)));
  private int containers;
  private int index = -1;
  private int start;
  private int end;

  JsonScalars(byte[] text) {
    this.text = text;
  }

  /** Moves to the next scalar, or returns false at the end. */
  boolean next() {
    while (end < text.length) {
      start = end;
      end = tokenEnd(text, start);
      Level level = level();
      byte first = text[start];
      if (first == '{' || first == '[') {
        levels.add(new Level(++containers, first == '['));
      } else if (first == '}' || first == ']') {
        if (levels.size() == 1) {
          throw new MalformedBytesException("JSON text closes more than it opens");
        }
        levels.remove(levels.size() - 1);
      } else if (first == ',') {
        level.index++;
        level.expectsKey = !level.isArray;
      } else if (first == '"' && level.expectsKey) {
        level.keyStart = start;
        level.keyEnd = end;
        level.expectsKey = false;
      } else if (first == '"' || first == '-' || isDigit(first)) {
        index++;
        return true;
      }
    }
    return false;
  }

  /** Returns how many scalars come before this one. */
  int index() {
    return index;
  }

  /** Returns where in the text this scalar starts. */
  int start() {
    return start;
  }

  /** Returns a number's digits, or the bytes between a string's quotes, each as a character. */
  String content() {
    int quote = text[start] == '"' ? 1 : 0;
    return new String(text, start + quote, Math.max(0, end - start - 2 * quote), ISO_8859_1);
  }

  /** Returns the type that the server's parser gives this scalar. */
  JsonType parsedType() {
    if (text[start] == '"') {
      return JsonType.STRING;
    }
    for (int at = start + 1; at < end; at++) {
      if (!isDigit(text[at])) {
        return JsonType.DOUBLE;
      }
    }
    if (end - start <= SURELY_SIGNED_DIGITS) {
      return JsonType.INTEGER;
    }
    int bits = new BigInteger(content()).bitLength();
    if (text[start] == '-') {
      return bits < Long.SIZE ? JsonType.INTEGER : JsonType.DOUBLE;
    } else if (bits <= Integer.SIZE) {
      return JsonType.INTEGER;
    }
    return bits <= Long.SIZE ? JsonType.UNSIGNED : JsonType.DOUBLE;
  }

  /** Returns the JSON path to this scalar, in UTF-8. */
  byte[] path() {
    ByteWriter path = new ByteWriter().u8('$');
    for (Level level : levels.subList(1, levels.size())) {
      if (level.isArray) {
        path.raw(("[" + level.index + "]").getBytes(ISO_8859_1));
      } else {
        path.u8('.').raw(text, level.keyStart, level.keyEnd - level.keyStart);
      }
    }
    return path.toByteArray();
  }

  /**
   * Returns a number that sorts scalars as the server's wildcards find them: the members of each
   * object, and then the elements of each array, in the order in which those open. Its lower half
   * is the {@link #index}.
   */
  long serverRank() {
    return (level().isArray ? 1L << 62 : 0) | (long) level().number << Integer.SIZE | index;
  }

  private Level level() {
    return levels.get(levels.size() - 1);
  }

  /** Returns the end of the string, word or single character that starts here. */
  static int tokenEnd(byte[] text, int start) {
    int at = start + 1;
    if (text[start] == '"') {
      while (at < text.length && text[at] != '"') {
        at += text[at] == '\\' ? 2 : 1;
      }
      return Math.min(at + 1, text.length);
    }
    while (at < text.length && isInWord(text[start]) && isInWord(text[at])) {
      at++;
    }
    return at;
  }

  private static boolean isInWord(byte next) {
    return next > ' ' && "{}[],:\"".indexOf(next) < 0;
  }

  private static boolean isDigit(byte next) {
    return next >= '0' && next <= '9';
  }
}
