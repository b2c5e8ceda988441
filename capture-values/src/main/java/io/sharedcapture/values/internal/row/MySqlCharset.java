package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.schema.Column;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** MySQL's character sets. Each decodes as the server's {@code CONVERT} does, or not at all. */
public enum MySqlCharset {
  ARMSCII8(1, "US-ASCII", "32 64"),
  ASCII(1, "US-ASCII", "11 65"),
  BIG5(2, "Big5", "1 84"),
  /** Only ENUM and SET have it. Their labels are read as UTF-8. */
  BINARY(1, "", "63"),
  CP1250(1, "windows-1250", "26 34 44 66 99"),
  CP1251(1, "windows-1251", "14 23 50-52"),
  CP1256(1, "windows-1256", "57 67"),
  CP1257(1, "windows-1257", "29 58 59"),
  CP850(1, "IBM850", "4 80"),
  CP852(1, "IBM852", "40 81"),
  CP866(1, "IBM866", "36 68"),
  CP932(2, "windows-31j", "95 96"),
  DEC8(1, "ISO-8859-1", "3 69"),
  EUCJPMS(3, "x-eucJP-Open", "97 98"),
  EUCKR(2, "x-windows-949", "19 85"),
  GB18030(4, "GB18030", "248-250"),
  GB2312(2, "GB2312", "24 86"),
  GBK(2, "GBK", "28 87"),
  GEOSTD8(1, "windows-1252", "92 93"),
  GREEK(1, "ISO-8859-7", "25 70"),
  HEBREW(1, "ISO-8859-8", "16 71"),
  HP8(1, "ISO-8859-1", "6 72"),
  KEYBCS2(1, "IBM437", "37 73"),
  KOI8R(1, "KOI8-R", "7 74"),
  KOI8U(1, "KOI8-U", "22 75"),
  LATIN1(1, "windows-1252", "5 8 15 31 47-49 94"),
  LATIN2(1, "ISO-8859-2", "2 9 21 27 77"),
  LATIN5(1, "ISO-8859-9", "30 78"),
  LATIN7(1, "ISO-8859-13", "20 41 42 79"),
  MACCE(1, "x-MacCentralEurope", "38 43"),
  MACROMAN(1, "x-MacRoman", "39 53"),
  SJIS(2, "Shift_JIS", "13 88"),
  SWE7(1, "US-ASCII", "10 82"),
  TIS620(1, "TIS-620", "18 89"),
  UCS2(2, "", "35 90 128-151 159"),
  UJIS(3, "EUC-JP", "12 91"),
  UTF16(4, "", "54 55 101-124"),
  UTF16LE(4, "", "56 62"),
  UTF32(4, "", "60 61 160-183"),
  UTF8MB3(3, "", "33 76 83 192-215 223"),
  UTF8MB4(4, "", "45 46 224-247 255-323");

  private static final Map<String, MySqlCharset> BY_NAME =
      Arrays.stream(values())
          .collect(Collectors.toUnmodifiableMap(MySqlCharset::sqlName, charset -> charset));
  private static final Map<Integer, MySqlCharset> BY_COLLATION_ID =
      Arrays.stream(values())
          .flatMap(charset -> charset.collationIds().mapToObj(id -> Map.entry(id, charset)))
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private final int maxBytes;
  private final String idRanges;

  @SuppressWarnings("ImmutableEnumChecker") // It only fills in constant tables on first use.
  private final CodeTable table;

  MySqlCharset(int maxBytes, String nearestInJava, String idRanges) {
    this.maxBytes = maxBytes;
    this.idRanges = idRanges;
    this.table = new CodeTable(name().toLowerCase(Locale.ROOT), nearestInJava, maxBytes);
  }

  /** Finds a character set by its name, in any letter case; {@code utf8} is {@code utf8mb3}. */
  public static Optional<MySqlCharset> named(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return Optional.ofNullable(lower.equals("utf8") ? UTF8MB3 : BY_NAME.get(lower));
  }

  /** Finds the character set with which a collation's name begins. */
  public static Optional<MySqlCharset> ofCollation(String collation) {
    return named(collation.split("_", 2)[0]);
  }

  /** Finds the character set of a built-in collation, by the number that binlog events carry. */
  public static Optional<MySqlCharset> ofCollationId(int id) {
    return Optional.ofNullable(BY_COLLATION_ID.get(id));
  }

  /** Returns the column's character set, or BINARY if its type has none. */
  public static MySqlCharset of(Column column) {
    String name = column.charset();
    MySqlCharset charset = name == null ? BINARY : BY_NAME.get(name);
    if (charset == null) {
      throw new IllegalArgumentException("unknown character set " + name);
    }
    return charset;
  }

  public String sqlName() {
    return name().toLowerCase(Locale.ROOT);
  }

  int minBytesPerCharacter() {
    return switch (this) {
      case UTF32 -> 4;
      case UCS2, UTF16, UTF16LE -> 2;
      default -> 1;
    };
  }

  public int maxBytesPerCharacter() {
    return maxBytes;
  }

  /** Returns the text, or null if any of the bytes stand for no Unicode character. */
  public @Nullable String decode(byte[] bytes, int offset, int length) {
    return switch (this) {
      case UTF8MB4, UTF8MB3, BINARY -> decodeUtf8(bytes, offset, length);
      case UCS2, UTF16, UTF16LE, UTF32 ->
          decodeWide(new ByteReader(bytes, offset, offset + length));
      default -> table.decode(bytes, offset, offset + length);
    };
  }

  /** Returns the bytes, or null if the character set lacks any of the characters. */
  public byte @Nullable [] encode(String text) {
    byte[] bytes =
        switch (this) {
          case UTF8MB4, UTF8MB3, BINARY -> text.getBytes(UTF_8);
          case UCS2, UTF16 -> text.getBytes(UTF_16BE);
          case UTF16LE -> text.getBytes(UTF_16LE);
          case UTF32 -> {
            ByteWriter out = new ByteWriter();
            text.codePoints().forEach(codePoint -> out.bigEndian(codePoint, 4));
            yield out.toByteArray();
          }
          default -> table.encode(text);
        };
    boolean tooWide = this == UTF8MB3 && !text.codePoints().allMatch(Character::isBmpCodePoint);
    return bytes != null && !tooWide && text.equals(decode(bytes, 0, bytes.length)) ? bytes : null;
  }

  /** Returns where a CHAR or BINARY value ends without its padding. */
  int endWithoutPadding(byte[] bytes, int offset, int end) {
    int width = minBytesPerCharacter();
    int pad = this == BINARY ? 0 : this == UTF16LE ? ' ' << 8 : ' ';
    int at = end;
    while (at - offset >= width && new ByteReader(bytes, at - width, at).bigEndian(width) == pad) {
      at -= width;
    }
    return at;
  }

  private IntStream collationIds() {
    return Arrays.stream(idRanges.split(" ", -1))
        .map(range -> range.split("-", -1))
        .flatMapToInt(
            ends ->
                IntStream.rangeClosed(
                    Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1])));
  }

  private static @Nullable String decodeUtf8(byte[] bytes, int offset, int length) {
    String lenient = new String(bytes, offset, length, UTF_8);
    if (lenient.indexOf(CodeTable.REPLACEMENT) < 0) {
      return lenient;
    }
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, offset, length)).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }

  /** Java's own decoders drop byte order marks, which are characters like any other to MySQL. */
  private @Nullable String decodeWide(ByteReader in) {
    int width = minBytesPerCharacter();
    StringBuilder text = new StringBuilder(in.remaining() / width);
    while (in.remaining() >= width) {
      long unit = this == UTF16LE ? in.littleEndian(width) : in.bigEndian(width);
      if (unit > Character.MAX_CODE_POINT
          || (isSurrogate(unit) && (this == UCS2 || this == UTF32))) {
        return null;
      }
      text.appendCodePoint((int) unit);
    }
    return in.remaining() > 0 || text.codePoints().anyMatch(MySqlCharset::isSurrogate)
        ? null
        : text.toString();
  }

  private static boolean isSurrogate(long unit) {
    return unit >= Character.MIN_SURROGATE && unit <= Character.MAX_SURROGATE;
  }
}
