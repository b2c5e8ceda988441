package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Token;
import io.sharedcapture.core.internal.statement.syntax.Token.Kind;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.math.BigDecimal;
import java.util.Set;

/** What follows {@code DEFAULT}, before it meets the column's type. */
sealed interface Literal {
  record Null() implements Literal {}

  record Now() implements Literal {}

  /** An expression or an approximate number, of which only the server knows the outcome. */
  record Unsure() implements Literal {}

  record Numeric(BigDecimal value) implements Literal {}

  /** A string, and whether its bytes on the server are its UTF-8. */
  record Text(String value, boolean utf8) implements Literal {}

  record Bytes(byte[] value) implements Literal {}

  static Literal read(TokenCursor in, AlterSettings session) {
    if (in.at("(")) {
      in.skip();
      return new Unsure();
    }
    if (in.accept("NULL")) {
      return new Null();
    }
    if (in.acceptAny("CURRENT_TIMESTAMP", "NOW", "LOCALTIME", "LOCALTIMESTAMP")) {
      if (in.at("(")) {
        in.skip();
      }
      return new Now();
    }
    if (in.at("TRUE") || in.at("FALSE")) {
      return new Numeric(in.next().word().equals("TRUE") ? BigDecimal.ONE : BigDecimal.ZERO);
    }
    boolean negative = !in.accept("+") && in.accept("-");
    if (in.peek().kind() == Kind.NUMBER) {
      String digits = in.number();
      if (!digits.matches("[0-9.]+")) {
        return new Unsure();
      }
      return new Numeric(negative ? new BigDecimal(digits).negate() : new BigDecimal(digits));
    }
    return string(in, session);
  }

  private static Literal string(TokenCursor in, AlterSettings session) {
    Token start = in.peek();
    boolean introduced = in.atAny(Set.of("N", "_UTF8", "_UTF8MB3", "_UTF8MB4", "_LATIN1"));
    if (introduced) {
      in.next();
    }
    if (in.peek().kind() != Kind.STRING) {
      in.rewind(start);
      in.accept("_BINARY");
      return new Bytes(in.bytes());
    }
    StringBuilder text = new StringBuilder();
    while (in.peek().kind() == Kind.STRING) {
      text.append(in.string());
    }
    String value = Repertoire.asReceived(text.toString(), session);
    boolean ascii = Names.isAscii(value);
    if (introduced && !ascii) {
      if (!Repertoire.isUtf8(session.client()) || start.word().equals("_LATIN1")) {
        throw new UnreadableException("a default's bytes are read in another character set");
      }
      Repertoire.require(value, MySqlCharset.UTF8MB3);
    }
    boolean narrow = session.connection().maxBytesPerCharacter() == 1;
    return new Text(value, Repertoire.isUtf8(session.connection()) || (ascii && narrow));
  }
}
