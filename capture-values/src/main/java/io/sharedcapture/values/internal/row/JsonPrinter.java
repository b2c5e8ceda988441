package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Turns MySQL's binary JSON into the text that the server prints for it, in UTF-8. */
final class JsonPrinter {
  static final int SMALL_OBJECT = 0;
  static final int LARGE_OBJECT = 1;
  static final int SMALL_ARRAY = 2;
  static final int LARGE_ARRAY = 3;
  static final int LITERAL = 4;
  static final int INT16 = 5;
  static final int UINT16 = 6;
  static final int INT32 = 7;
  static final int UINT32 = 8;
  static final int INT64 = 9;
  static final int UINT64 = 10;
  static final int DOUBLE = 11;
  static final int STRING = 12;
  static final int OPAQUE = 15;
  private static final int MAX_DEPTH = 150;
  private static final int BASE64_LINE = 76;

  private final byte[] bytes;
  private final ByteWriter out;
  private final @Nullable ByteWriter types;

  /** Values of a sound document never overlap. Counting their bytes bounds the output. */
  private long unread;

  private JsonPrinter(byte[] bytes, int size, @Nullable ByteWriter types) {
    this.bytes = bytes;
    this.types = types;
    out = new ByteWriter(size + 16);
    unread = size;
  }

  /** Returns the text, and adds a {@link JsonType}'s letter for each number and string. */
  static byte[] print(byte[] bytes, int from, int to, @Nullable ByteWriter types) {
    if (from == to) {
      // What a NOT NULL column holds when no value was given.
      return "null".getBytes(US_ASCII);
    }
    JsonPrinter printer = new JsonPrinter(bytes, to - from, types);
    printer.value(bytes[from] & 0xFF, new ByteReader(bytes, from + 1, to), 0);
    return printer.out.toByteArray();
  }

  /** Returns whether a container with offsets of this width holds the value in its entry. */
  static boolean isInline(int type, int width) {
    return type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
  }

  private void value(int type, ByteReader in, int depth) {
    switch (type) {
      case SMALL_OBJECT, LARGE_OBJECT ->
          container(true, type == LARGE_OBJECT ? 4 : 2, in, depth + 1);
      case SMALL_ARRAY, LARGE_ARRAY -> container(false, type == LARGE_ARRAY ? 4 : 2, in, depth + 1);
      case LITERAL -> ascii(literal(in.u8()));
      case INT16 -> integer((short) in.littleEndian(2), false);
      case UINT16 -> integer(in.littleEndian(2), true);
      case INT32 -> integer(in.littleEndian(4) << Integer.SIZE >> Integer.SIZE, false);
      case UINT32 -> integer(in.littleEndian(4), true);
      case INT64 -> integer(in.littleEndian(8), false);
      case UINT64 -> integer(in.littleEndian(8), true);
      case DOUBLE -> real(Double.longBitsToDouble(in.littleEndian(8)));
      case STRING -> {
        note(JsonType.STRING);
        string(take(in, in.count()));
      }
      case OPAQUE -> opaque(in.u8(), take(in, in.count()));
      default -> throw new MalformedBytesException("JSON has a value of unknown type");
    }
  }

  private void container(boolean object, int width, ByteReader in, int depth) {
    require(depth <= MAX_DEPTH, "too many levels");
    int start = in.offset();
    long count = in.littleEndian(width);
    long size = in.littleEndian(width);
    require(size <= in.limit() - start, "a container that is cut short");
    int end = start + (int) size;
    ByteReader keys = take(in, object ? count * (width + 2) : 0);
    ByteReader entries = take(in, count * (1 + width));
    out.u8(object ? '{' : '[');
    for (long i = 0; i < count; i++) {
      if (i > 0) {
        out.u8(',').u8(' ');
      }
      if (object) {
        string(take(at(start, keys.littleEndian(width), end), keys.littleEndian(2)));
        out.u8(':').u8(' ');
      }
      int type = entries.u8();
      int slot = entries.skip(width);
      ByteReader entry = new ByteReader(bytes, slot, slot + width);
      value(type, isInline(type, width) ? entry : at(start, entry.littleEndian(width), end), depth);
    }
    out.u8(object ? '}' : ']');
  }

  private void integer(long value, boolean unsigned) {
    note(unsigned ? JsonType.UNSIGNED : JsonType.INTEGER);
    ascii(unsigned ? Long.toUnsignedString(value) : Long.toString(value));
  }

  private void real(double value) {
    require(Double.isFinite(value), "a number that is not finite");
    note(JsonType.DOUBLE);
    String text = Doubles.format(value);
    ascii(text.contains(".") || text.contains("e") ? text : text + ".0");
  }

  private void string(ByteReader in) {
    out.u8('"');
    int run = in.offset();
    for (int i = run; i < in.limit(); i++) {
      int next = bytes[i] & 0xFF;
      if (next < ' ' || next == '"' || next == '\\') {
        out.raw(bytes, run, i - run).u8('\\');
        int known = "\"\\\b\f\n\r\t".indexOf(next);
        ascii(
            known >= 0
                ? "\"\\bfnrt".substring(known, known + 1)
                : "u00" + HexFormat.of().toHexDigits((byte) next));
        run = i + 1;
      }
    }
    out.raw(bytes, run, in.limit() - run).u8('"');
  }

  private void opaque(int fieldType, ByteReader in) {
    switch (fieldType) {
      case FieldTypes.NEW_DECIMAL -> {
        int precision = in.u8();
        int scale = in.u8();
        require(scale <= precision, "an impossible DECIMAL");
        note(JsonType.DECIMAL);
        ascii(Decimals.read(in, precision, scale).toPlainString());
      }
      case FieldTypes.DATE -> moment(JsonType.DATE, ColumnType.DATE, in);
      case FieldTypes.OLD_TIME -> moment(JsonType.TIME, ColumnType.TIME, in);
      case FieldTypes.OLD_DATETIME -> moment(JsonType.DATETIME, ColumnType.DATETIME, in);
      case FieldTypes.OLD_TIMESTAMP -> moment(JsonType.TIMESTAMP, ColumnType.DATETIME, in);
      case FieldTypes.VAR_STRING -> {
        note(JsonType.OPAQUE);
        string(in);
      }
      default -> {
        note(JsonType.OPAQUE);
        byte[] content = in.raw(in.remaining());
        String lines =
            Base64.getMimeEncoder(BASE64_LINE, new byte[] {'\n'}).encodeToString(content);
        ascii("\"base64:type" + fieldType + ":" + lines.replace("\n", "\\n") + '"');
      }
    }
  }

  private void moment(JsonType type, ColumnType form, ByteReader in) {
    note(type);
    ascii('"' + Moment.ofPacked(form, in.littleEndian(8)).format(form, 6) + '"');
  }

  private void note(JsonType type) {
    if (types != null) {
      types.u8(type.letter);
    }
  }

  private static String literal(int code) {
    return switch (code) {
      case 0 -> "null";
      case 1 -> "true";
      case 2 -> "false";
      default -> throw new MalformedBytesException("JSON has an unknown literal");
    };
  }

  private ByteReader at(int start, long offset, int end) {
    require(offset <= end - start, "an offset beyond its container");
    return new ByteReader(bytes, start + (int) offset, end);
  }

  private ByteReader take(ByteReader in, long length) {
    int from = in.skip(length);
    unread -= length;
    require(unread >= 0, "values that overlap");
    return new ByteReader(bytes, from, in.offset());
  }

  private void ascii(String text) {
    out.raw(text.getBytes(US_ASCII));
  }

  private static void require(boolean holds, String fault) {
    if (!holds) {
      throw new MalformedBytesException("JSON has " + fault);
    }
  }
}
