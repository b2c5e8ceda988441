package io.sharedcapture.core.internal.statement.syntax;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sharedcapture.core.internal.statement.syntax.Token.Kind;
import io.sharedcapture.schema.TableName;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;

/**
 * A cursor over a statement. It holds one token, however long the statement is. Keywords are given
 * in upper case. A method that does not find what it needs throws {@link UnreadableException}.
 */
public final class TokenCursor {
  private final Lexer lexer;
  private final ClientCharset charset;
  private final String database;
  private Token current;

  /** Starts at the first token. A table name without a database belongs to {@code database}. */
  public TokenCursor(byte[] text, ClientCharset charset, SqlMode mode, String database) {
    this.lexer = new Lexer(text, charset, mode);
    this.charset = charset;
    this.database = database;
    this.current = lexer.after(Lexer.START);
  }

  /** Returns the next token without passing it. */
  public Token peek() {
    return current;
  }

  /** Passes the next token and returns it. */
  public Token next() {
    Token token = current;
    current = lexer.after(token);
    return token;
  }

  /** Goes back to a token that {@link #peek} returned. */
  public void rewind(Token token) {
    current = token;
  }

  public boolean atEnd() {
    return current.kind() == Kind.END;
  }

  /** Says whether these keywords or symbols come next, in this order. */
  public boolean at(String... words) {
    Token start = current;
    boolean found = accept(words);
    current = start;
    return found;
  }

  public boolean atAny(Set<String> words) {
    return words.contains(current.word());
  }

  /** Passes these keywords or symbols if all of them come next, in this order. */
  public boolean accept(String... words) {
    Token start = current;
    for (String word : words) {
      if (!current.word().equals(word)) {
        current = start;
        return false;
      }
      next();
    }
    return true;
  }

  /** Passes one token if it is one of these. */
  public boolean acceptAny(String... words) {
    return Arrays.stream(words).anyMatch(this::accept);
  }

  public void expect(String... words) {
    if (!accept(words)) {
      throw UnreadableException.syntax();
    }
  }

  /** Passes one token, or a whole parenthesis with all that is in it. */
  public void skip() {
    int depth = 0;
    do {
      String word = next().word();
      depth += word.equals("(") ? 1 : word.equals(")") ? -1 : 0;
    } while (depth > 0 && !atEnd());
  }

  public String identifier() {
    String name = current.isIdentifier() ? charset.decode(lexer.content(next())) : "";
    if (name.isEmpty()) {
      throw UnreadableException.syntax();
    }
    return name;
  }

  /** Reads a name that may also be written as a string, such as a collation's. */
  public String identifierOrString() {
    return current.kind() == Kind.STRING ? charset.decode(lexer.content(next())) : identifier();
  }

  public TableName tableName() {
    return tableName(database);
  }

  /** Reads a table name, which belongs to {@code otherwise} if there is no default database. */
  public TableName tableName(String otherwise) {
    String first = identifier();
    if (accept(".")) {
      return new TableName(first, identifier());
    }
    String owner = database.isEmpty() ? otherwise : database;
    if (owner.isEmpty()) {
      throw UnreadableException.syntax();
    }
    return new TableName(owner, first);
  }

  /** Reads a number as it was typed. */
  public String number() {
    return new String(take(Kind.NUMBER), ISO_8859_1);
  }

  /** Reads a whole number of at most 18 digits. */
  public long integer() {
    String digits = number();
    if (!digits.matches("[0-9]{1,18}")) {
      throw UnreadableException.syntax();
    }
    return Long.parseLong(digits);
  }

  /** Reads one quoted string as text. */
  public String string() {
    return charset.decode(take(Kind.STRING));
  }

  /** Reads the bytes of a quoted string, a hexadecimal literal or a bit literal. */
  public byte[] bytes() {
    Kind kind = current.kind();
    if (kind != Kind.HEX && kind != Kind.BITS) {
      return take(Kind.STRING);
    }
    String digits = new String(take(kind), ISO_8859_1).substring(2).replace("'", "");
    if (!digits.matches(kind == Kind.HEX ? "[0-9a-fA-F]*" : "[01]*")) {
      throw UnreadableException.syntax();
    }
    int length = kind == Kind.HEX ? (digits.length() + 1) / 2 : (digits.length() + 7) / 8;
    String hex = kind == Kind.HEX ? digits : new BigInteger("0" + digits, 2).toString(16);
    return length == 0
        ? new byte[0]
        : HexFormat.of().parseHex("0".repeat(2 * length - hex.length()) + hex);
  }

  private byte[] take(Kind kind) {
    if (current.kind() != kind) {
      throw UnreadableException.syntax();
    }
    return lexer.content(next());
  }
}
