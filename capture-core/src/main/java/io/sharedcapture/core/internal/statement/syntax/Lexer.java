package io.sharedcapture.core.internal.statement.syntax;

import io.sharedcapture.core.internal.statement.syntax.Token.Kind;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/**
 * Finds the token that follows another. It works on bytes, as the server does, because a string may
 * hold bytes that are no text. It accepts any input.
 */
final class Lexer {
  static final Token START = new Token(Kind.SYMBOL, 0, 0, "", false);

  private final byte[] text;
  private final ClientCharset charset;
  private final SqlMode mode;

  Lexer(byte[] text, ClientCharset charset, SqlMode mode) {
    this.text = text;
    this.charset = charset;
    this.mode = mode;
  }

  /**
   * The server logs a versioned comment that it skipped as a plain one. So those that are left were
   * run, whatever their version.
   */
  Token after(Token previous) {
    boolean versioned = previous.inVersionedComment();
    int i = previous.end();
    while (i < text.length) {
      int c = at(i);
      if (c <= ' ' || charset.isSpace(c)) {
        i++;
      } else if (c == '#' || (c == '-' && at(i + 1) == '-' && at(i + 2) <= ' ')) {
        while (i < text.length && text[i] != '\n') {
          i++;
        }
      } else if (c == '/' && at(i + 1) == '*' && at(i + 2) == '!') {
        versioned = true;
        i = afterVersion(i + 3);
      } else if (c == '/' && at(i + 1) == '*') {
        i = afterComment(i + 2);
      } else if (versioned && c == '*' && at(i + 1) == '/') {
        versioned = false;
        i += 2;
      } else {
        return token(previous, i, versioned);
      }
    }
    return new Token(Kind.END, text.length, text.length, "", false);
  }

  /** Returns the token's bytes, without quotes and escapes. */
  byte[] content(Token token) {
    int quote = at(token.start());
    if (quote != '\'' && quote != '"' && quote != '`') {
      return Arrays.copyOfRange(text, token.start(), token.end());
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    boolean escapes = token.kind() == Kind.STRING && mode.backslashEscapes();
    int i = token.start() + 1;
    while (i < token.end() - 1) {
      int width = charset.width(text, i);
      if (escapes && text[i] == '\\') {
        unescape(at(i + 1), out);
        i += 2;
      } else {
        out.write(text, i, width);
        i += text[i] == quote ? 2 : width;
      }
    }
    return out.toByteArray();
  }

  private static void unescape(int c, ByteArrayOutputStream out) {
    if (c == '%' || c == '_') {
      out.write('\\');
    }
    out.write(
        switch (c) {
          case '0' -> 0;
          case 'b' -> '\b';
          case 'n' -> '\n';
          case 'r' -> '\r';
          case 't' -> '\t';
          case 'Z' -> 0x1A;
          default -> c;
        });
  }

  private Token token(Token previous, int start, boolean versioned) {
    int c = at(start);
    boolean touching = previous.end() == start;
    if (c == '`' || (c == '"' && mode.ansiQuotes())) {
      return new Token(Kind.NAME, start, afterQuoted(start, false), "", versioned);
    }
    if (c == '\'' || c == '"') {
      return new Token(
          Kind.STRING, start, afterQuoted(start, mode.backslashEscapes()), "", versioned);
    }
    if (c == '@') {
      return new Token(Kind.VARIABLE, start, afterWord(start + 1), "", versioned);
    }
    if (touching && previous.word().equals(".") && isWordByte(c)) {
      return new Token(Kind.NAME, start, afterWord(start), "", versioned);
    }
    boolean continuesName = touching && previous.kind() == Kind.NAME;
    if (isDigit(c) || (c == '.' && isDigit(at(start + 1)) && !continuesName)) {
      int end = afterNumber(start);
      if (end > start) {
        return new Token(Kind.NUMBER, start, end, "", versioned);
      }
    }
    if (isWordByte(c)) {
      return word(start, versioned);
    }
    return new Token(Kind.SYMBOL, start, start + 1, String.valueOf((char) c), versioned);
  }

  private Token word(int start, boolean versioned) {
    int end = afterWord(start);
    int first = at(start) | 0x20;
    if (end == start + 1 && at(end) == '\'' && (first == 'x' || first == 'b')) {
      Kind kind = first == 'x' ? Kind.HEX : Kind.BITS;
      return new Token(kind, start, afterQuoted(end, false), "", versioned);
    }
    if (isRadixLiteral(start, end, 'x', 16)) {
      return new Token(Kind.HEX, start, end, "", versioned);
    }
    if (isRadixLiteral(start, end, 'b', 2)) {
      return new Token(Kind.BITS, start, end, "", versioned);
    }
    if (at(end) == '.' && isWordByte(at(end + 1))) {
      return new Token(Kind.NAME, start, end, "", versioned);
    }
    char[] upper = new char[end - start];
    for (int i = 0; i < upper.length; i++) {
      int c = at(start + i);
      upper[i] = (char) (c >= 'a' && c <= 'z' ? c - 0x20 : c);
    }
    return new Token(Kind.WORD, start, end, new String(upper), versioned);
  }

  private boolean isRadixLiteral(int start, int end, char letter, int radix) {
    boolean matches = end > start + 2 && at(start) == '0' && at(start + 1) == letter;
    for (int i = start + 2; matches && i < end; i++) {
      matches = Character.digit(at(i), radix) >= 0;
    }
    return matches;
  }

  /** Returns {@code start} if the digits only begin a word, as in {@code 1st}. */
  private int afterNumber(int start) {
    int i = afterDigits(start);
    boolean whole = at(i) != '.';
    if (!whole) {
      i = afterDigits(i + 1);
    }
    int exponent = at(i + 1) == '+' || at(i + 1) == '-' ? i + 2 : i + 1;
    if ((at(i) | 0x20) == 'e' && isDigit(at(exponent))) {
      return afterDigits(exponent);
    }
    return whole && isWordByte(at(i)) ? start : i;
  }

  private int afterVersion(int start) {
    int digits = afterDigits(start) - start;
    if (digits == 6 && at(start + 6) <= ' ') {
      return start + 6;
    }
    return digits >= 5 ? start + 5 : start;
  }

  private int afterComment(int start) {
    int i = start;
    while (i < text.length && !(text[i] == '*' && at(i + 1) == '/')) {
      i++;
    }
    return Math.min(i + 2, text.length);
  }

  private int afterQuoted(int start, boolean escapes) {
    int i = start + 1;
    while (i < text.length) {
      if (text[i] == text[start] && at(i + 1) != at(start)) {
        return i + 1;
      }
      i += text[i] == text[start] || (escapes && text[i] == '\\') ? 2 : charset.width(text, i);
    }
    return text.length;
  }

  private int afterWord(int start) {
    int i = start;
    while (isWordByte(at(i))) {
      i += charset.width(text, i);
    }
    return i;
  }

  private int afterDigits(int start) {
    int i = start;
    while (isDigit(at(i))) {
      i++;
    }
    return i;
  }

  private boolean isWordByte(int c) {
    int lower = c | 0x20;
    return (lower >= 'a' && lower <= 'z')
        || isDigit(c)
        || c == '_'
        || c == '$'
        || (c >= 0x80 && !charset.isSpace(c));
  }

  private static boolean isDigit(int c) {
    return c >= '0' && c <= '9';
  }

  /** Returns the unsigned byte, or zero past the end. */
  private int at(int i) {
    return i < text.length ? text[i] & 0xFF : 0;
  }
}
