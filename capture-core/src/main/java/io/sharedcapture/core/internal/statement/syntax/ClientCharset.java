package io.sharedcapture.core.internal.statement.syntax;

import io.sharedcapture.values.internal.row.MySqlCharset;

/** The character set in which a client sent a statement. */
public record ClientCharset(MySqlCharset charset) {
  public static final ClientCharset UTF8 = new ClientCharset(MySqlCharset.UTF8MB4);

  private static final int NO_BREAK_SPACE = 0xA0;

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
        switch (charset) {
          case BIG5 -> lead >= 0xA1 && lead <= 0xF9 && (low || (trail >= 0xA1 && trail <= 0xFE));
          case GBK, GB18030 ->
              lead >= 0x81 && lead <= 0xFE && (low || (trail >= 0x80 && trail <= 0xFE));
          case SJIS, CP932 ->
              ((lead >= 0x81 && lead <= 0x9F) || (lead >= 0xE0 && lead <= 0xFC))
                  && (low || (trail >= 0x80 && trail <= 0xFC));
          default -> false;
        };
    return pair ? 2 : 1;
  }

  /** Says whether a byte beyond ASCII separates words. */
  boolean isSpace(int unsigned) {
    return unsigned == NO_BREAK_SPACE
        && charset.maxBytesPerCharacter() == 1
        && Character.toString(NO_BREAK_SPACE)
            .equals(charset.decode(new byte[] {(byte) unsigned}, 0, 1));
  }

  String decode(byte[] bytes) {
    String text = charset.decode(bytes, 0, bytes.length);
    if (text == null) {
      throw new UnreadableException("it holds bytes that are no text");
    }
    return text;
  }
}
