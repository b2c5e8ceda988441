package io.sharedcapture.change;

import java.util.Arrays;
import java.util.HexFormat;

/**
 * Text that no {@code String} can hold, because some of its bytes stand for no Unicode character.
 * The server would convert those to {@code ?}.
 *
 * @param charset MySQL's name for the column's character set
 * @param bytes the stored bytes
 */
public record RawText(String charset, byte[] bytes) {
  public RawText {
    bytes = bytes.clone();
  }

  /** Returns a copy of the stored bytes. */
  @Override
  public byte[] bytes() {
    return bytes.clone();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RawText that
        && charset.equals(that.charset)
        && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return 31 * charset.hashCode() + Arrays.hashCode(bytes);
  }

  /** Returns the value as an SQL literal. */
  @Override
  public String toString() {
    return "_" + charset + " x'" + HexFormat.of().formatHex(bytes) + "'";
  }
}
