package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The characters of one of MySQL's older character sets: those of the nearest Java character set,
 * corrected by {@code charsets.txt}. The tables are built on first use.
 */
final class CodeTable {
  static final char REPLACEMENT = 0xFFFD;

  private static final char NONE = 0xFFFF;
  private static final int THREE_BYTE_LEAD = 0x8F;
  private static final int THREE_BYTE_BASE = 0x10000;

  /**
   * @param shortCodes the character of each code of one or two bytes, then of the last two bytes of
   *     each three-byte code
   * @param longCodes corrections to the four-byte codes of gb18030
   */
  private record Tables(Charset twin, char[] shortCodes, Map<Integer, Character> longCodes) {}

  private final String name;
  private final String twinName;
  private final int maxBytes;
  private volatile @Nullable Tables built;

  CodeTable(String name, String twinName, int maxBytes) {
    this.name = name;
    this.twinName = twinName;
    this.maxBytes = maxBytes;
  }

  @Nullable String decode(byte[] bytes, int offset, int end) {
    Tables tables = tables();
    char[] codes = tables.shortCodes();
    char[] text = new char[end - offset];
    int size = 0;
    for (int at = offset; at < end; ) {
      int lead = bytes[at] & 0xFF;
      int width = codes[lead] != NONE ? 1 : width(bytes, at, end);
      if (width > maxBytes || width > end - at) {
        return null;
      }
      int found =
          switch (width) {
            case 1 -> codes[lead];
            case 2 -> lead < 0x80 ? NONE : codes[pair(bytes, at)];
            case 3 -> codes[THREE_BYTE_BASE + pair(bytes, at + 1)];
            default -> decodeLong(tables, bytes, at);
          };
      if (found < 0 || (found == NONE && width < 4)) {
        return null;
      }
      size += Character.toChars(found, text, size);
      at += width;
    }
    return new String(text, 0, size);
  }

  /** Searches the tables, which is fast enough for labels and for rows that tests build. */
  byte @Nullable [] encode(String text) {
    Tables tables = tables();
    String codes = new String(tables.shortCodes());
    ByteWriter out = new ByteWriter();
    for (int codePoint : text.codePoints().toArray()) {
      int code = codePoint < NONE ? codes.indexOf(codePoint) : -1;
      if (code >= THREE_BYTE_BASE) {
        out.u8(THREE_BYTE_LEAD).bigEndian(code, 2);
      } else if (code >= 0) {
        out.bigEndian(code, code > 0xFF ? 2 : 1);
      } else if (maxBytes == 4) {
        out.raw(encodeLong(tables, codePoint));
      } else {
        return null;
      }
    }
    return out.toByteArray();
  }

  private int width(byte[] bytes, int at, int end) {
    if (maxBytes == 4 && at + 1 < end && bytes[at + 1] >= '0' && bytes[at + 1] <= '9') {
      return 4;
    }
    return maxBytes == 3 && (bytes[at] & 0xFF) == THREE_BYTE_LEAD ? 3 : 2;
  }

  private static int pair(byte[] bytes, int at) {
    return (bytes[at] & 0xFF) << 8 | (bytes[at + 1] & 0xFF);
  }

  private static int decodeLong(Tables tables, byte[] bytes, int at) {
    Character corrected = tables.longCodes().get(pair(bytes, at) << 16 | pair(bytes, at + 2));
    if (corrected != null) {
      return corrected == NONE ? -1 : corrected;
    }
    return decodeOne(tables.twin().newDecoder(), ByteBuffer.wrap(bytes, at, 4));
  }

  private static byte[] encodeLong(Tables tables, int codePoint) {
    return tables.longCodes().entrySet().stream()
        .filter(entry -> entry.getValue() == codePoint)
        .map(entry -> new ByteWriter().bigEndian(entry.getKey(), 4).toByteArray())
        .findFirst()
        .orElseGet(() -> Character.toString(codePoint).getBytes(tables.twin()));
  }

  /** Returns the one character that all of the bytes stand for, or -1. */
  private static int decodeOne(CharsetDecoder decoder, ByteBuffer code) {
    CharBuffer text = CharBuffer.allocate(4);
    boolean whole = decoder.reset().decode(code, text, true).isUnderflow();
    text.flip();
    return whole && Character.codePointCount(text, 0, text.length()) == 1
        ? Character.codePointAt(text, 0)
        : -1;
  }

  private Tables tables() {
    Tables tables = built;
    if (tables == null) {
      tables = build();
      built = tables;
    }
    return tables;
  }

  private Tables build() {
    // A runtime without the jdk.charsets module refuses what it cannot decode.
    Charset twin = Charset.isSupported(twinName) ? Charset.forName(twinName) : US_ASCII;
    CharsetDecoder decoder = twin.newDecoder();
    char[] codes = new char[maxBytes == 1 ? 0x100 : maxBytes == 3 ? 0x20000 : 0x10000];
    Arrays.fill(codes, NONE);
    for (int code = 0; code < codes.length; code++) {
      if (code < 0x100 || (code & 0x8000) != 0) {
        byte[] bytes = {(byte) THREE_BYTE_LEAD, (byte) (code >> 8), (byte) code};
        int width = code < 0x100 ? 1 : code < THREE_BYTE_BASE ? 2 : 3;
        int found = decodeOne(decoder, ByteBuffer.wrap(bytes, 3 - width, width));
        codes[code] = found < 0 || found >= REPLACEMENT ? NONE : (char) found;
      }
    }
    Tables tables = new Tables(twin, codes, new HashMap<>());
    corrections()
        .lines()
        .filter(line -> line.startsWith(name + " "))
        .flatMap(line -> Arrays.stream(line.split(" ", -1)).skip(1))
        .forEach(correction -> correct(tables, correction));
    return tables;
  }

  private static void correct(Tables tables, String correction) {
    String[] sides = correction.split("=", -1);
    String[] ends = sides[0].split("-", -1);
    long first = Long.parseLong(ends[0], 16);
    for (long code = first; code <= Long.parseLong(ends[ends.length - 1], 16); code++) {
      char found =
          sides[1].equals("?") ? NONE : (char) (Integer.parseInt(sides[1], 16) + code - first);
      if (code > 0xFFFFFF) {
        tables.longCodes().put((int) code, found);
      } else {
        tables.shortCodes()[(int) (code > 0xFFFF ? THREE_BYTE_BASE + (code & 0xFFFF) : code)] =
            found;
      }
    }
  }

  private static String corrections() {
    try (InputStream in = CodeTable.class.getResourceAsStream("charsets.txt")) {
      return new String(Objects.requireNonNull(in, "charsets.txt").readAllBytes(), US_ASCII);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
