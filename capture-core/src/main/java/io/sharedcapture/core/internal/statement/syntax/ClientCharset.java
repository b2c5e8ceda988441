package io.sharedcapture.core.internal.statement.syntax;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** The character set in which a client sent a statement. */
public final class ClientCharset {
  /** Also reads any statement that is all ASCII. */
  public static final ClientCharset UTF8 = new ClientCharset("utf8mb4");

  private static final int NO_BREAK_SPACE = 0xA0;

  private final String name;

  /** Takes MySQL's name for the character set. */
  public ClientCharset(String name) {
    this.name = name;
  }

  /**
   * Returns how many bytes to pass at once. In some character sets the second byte of a character
   * can look like a quote or a backslash.
   */
  int width(byte[] text, int at) {
    if (text[at] >= 0 || at + 1 == text.length) {
      return 1;
    }
    int lead = text[at] & 0xFF;
    int trail = text[at + 1] & 0xFF;
    boolean low = trail >= 0x40 && trail <= 0x7E;
    boolean pair =
        switch (name) {
          case "big5" -> lead >= 0xA1 && lead <= 0xF9 && (low || (trail >= 0xA1 && trail <= 0xFE));
          case "gbk", "gb18030" ->
              lead >= 0x81 && lead <= 0xFE && (low || (trail >= 0x80 && trail <= 0xFE));
          case "sjis", "cp932" ->
              ((lead >= 0x81 && lead <= 0x9F) || (lead >= 0xE0 && lead <= 0xFC))
                  && (low || (trail >= 0x80 && trail <= 0xFC));
          default -> false;
        };
    return pair ? 2 : 1;
  }

  /** Says whether a byte beyond ASCII separates words. */
  boolean isSpace(int unsigned) {
    return unsigned == NO_BREAK_SPACE && name.startsWith("latin");
  }

  String decode(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new UnreadableException("it holds bytes that are no text");
    }
  }
}
