package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Token;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.TableName;
import java.util.HexFormat;
import java.util.Locale;

/** Reads an expression as SQL for the default mode, spelled much as the server prints one. */
final class ExpressionText {
  private ExpressionText() {}

  /** Passes a parenthesis, and returns what is in it. */
  static String read(TokenCursor in) {
    StringBuilder sql = new StringBuilder();
    int end = in.peek().end();
    in.expect("(");
    for (int depth = 0; depth > 0 || !in.accept(")"); ) {
      Token token = in.peek();
      depth += token.word().equals("(") ? 1 : token.word().equals(")") ? -1 : 0;
      sql.append(token.start() > end ? " " : "").append(next(in));
      end = token.end();
    }
    return sql.toString().strip();
  }

  private static String next(TokenCursor in) {
    return switch (in.peek().kind()) {
      case WORD -> in.identifier().toLowerCase(Locale.ROOT);
      case NAME -> TableName.quote(in.identifier());
      case STRING -> "'" + in.string().replace("\\", "\\\\").replace("'", "\\'") + "'";
      case NUMBER -> in.number();
      case HEX, BITS -> "x'" + HexFormat.of().formatHex(in.bytes()) + "'";
      case SYMBOL -> in.next().word().replace("/", " / ");
      case VARIABLE, END -> throw UnreadableException.syntax();
    };
  }
}
