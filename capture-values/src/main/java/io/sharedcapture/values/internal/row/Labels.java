package io.sharedcapture.values.internal.row;

import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The labels of an ENUM or a SET, as a schema has them. One whose bytes are not text is spelled as
 * U+FFFD, those bytes in hexadecimal, and a space. MySQL strips such a space from a label of text.
 */
public final class Labels {
  private static final String MARK = "\uFFFD";
  private static final Pattern RAW = Pattern.compile(MARK + "(?:[0-9a-f]{2})++ ");

  private Labels() {}

  public static String of(byte[] bytes, MySqlCharset charset) {
    String text = charset.decode(bytes, 0, bytes.length);
    return text == null || isRaw(text) ? MARK + HexFormat.of().formatHex(bytes) + " " : text;
  }

  public static boolean isRaw(String label) {
    return label.startsWith(MARK) && RAW.matcher(label).matches();
  }

  /** Returns the bytes of a raw label in hexadecimal. */
  static String hex(String label) {
    return label.substring(1, label.length() - 1);
  }

  /** Returns what the server sends for these members, or null if the character set lacks one. */
  static byte @Nullable [] bytes(List<String> labels, MySqlCharset charset) {
    ByteWriter out = new ByteWriter();
    for (int i = 0; i < labels.size(); i++) {
      String label = labels.get(i);
      byte[] comma = charset.encode(i == 0 ? "" : ",");
      byte[] bytes = isRaw(label) ? HexFormat.of().parseHex(hex(label)) : charset.encode(label);
      if (comma == null || bytes == null) {
        return null;
      }
      out.raw(comma).raw(bytes);
    }
    return out.toByteArray();
  }
}
