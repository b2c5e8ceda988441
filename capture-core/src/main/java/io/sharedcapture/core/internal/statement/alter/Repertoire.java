package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.values.internal.row.MySqlCharset;

/** Checks that a label or default reaches the table's definition as it was typed. */
final class Repertoire {
  private Repertoire() {}

  /** The server first converts a string to the connection's character set. */
  static String asReceived(String text, AlterSettings session) {
    if (!Names.isAscii(text)
        && (session.client() == MySqlCharset.BINARY
            || session.connection() == MySqlCharset.BINARY)) {
      throw unsure();
    }
    require(text, session.connection());
    return text;
  }

  static void require(String text, MySqlCharset charset) {
    if (charset.encode(text) == null) {
      throw unsure();
    }
  }

  /** Says whether a conversion to the character set that succeeds has kept every character. */
  static boolean isFaithful(MySqlCharset charset) {
    return switch (charset) {
      case UTF8MB4, UTF8MB3, UCS2, UTF16, UTF16LE, UTF32, LATIN1, ASCII -> true;
      default -> false;
    };
  }

  static boolean isUtf8(MySqlCharset charset) {
    return charset == MySqlCharset.UTF8MB4 || charset == MySqlCharset.UTF8MB3;
  }

  private static UnreadableException unsure() {
    return new UnreadableException("a label or default may not be stored as it was typed");
  }
}
