package io.sharedcapture.values.internal.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Reads a range of a byte array. Reading past its end throws {@link MalformedBytesException}, and
 * no length that is read can cause an allocation larger than the range.
 */
public final class ByteReader {
  private final byte[] bytes;
  private final int limit;
  private int offset;

  public ByteReader(byte[] bytes) {
    this(bytes, 0, bytes.length);
  }

  public ByteReader(byte[] bytes, int offset, int limit) {
    this.bytes = bytes;
    this.offset = offset;
    this.limit = limit;
  }

  public byte[] array() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  public int limit() {
    return limit;
  }

  public int remaining() {
    return limit - offset;
  }

  /** Passes over {@code length} bytes and returns the offset of the first. */
  public int skip(long length) {
    if (length < 0 || length > remaining()) {
      throw new MalformedBytesException(length + " bytes are needed, " + remaining() + " are left");
    }
    int start = offset;
    offset += (int) length;
    return start;
  }

  public int u8() {
    return bytes[skip(1)] & 0xFF;
  }

  public boolean bool() {
    return u8() != 0;
  }

  public long littleEndian(int width) {
    int start = skip(width);
    long value = 0;
    for (int i = width - 1; i >= 0; i--) {
      value = value << 8 | (bytes[start + i] & 0xFF);
    }
    return value;
  }

  public long bigEndian(int width) {
    int start = skip(width);
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = value << 8 | (bytes[start + i] & 0xFF);
    }
    return value;
  }

  public long varint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = u8();
      value |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new MalformedBytesException("a number is longer than 64 bits");
  }

  public long signedVarint() {
    long value = varint();
    return (value >>> 1) ^ -(value & 1);
  }

  /** Reads MySQL's length-encoded integer. */
  public long packedInteger() {
    int first = u8();
    return switch (first) {
      case 252 -> littleEndian(2);
      case 253 -> littleEndian(3);
      case 254 -> littleEndian(8);
      default -> first;
    };
  }

  /** Reads a varint that counts things of at least one byte each. */
  public int count() {
    long count = varint();
    if (count < 0 || count > remaining()) {
      throw new MalformedBytesException("a count of " + count + " exceeds the bytes left");
    }
    return (int) count;
  }

  public byte[] raw(long length) {
    int start = skip(length);
    return Arrays.copyOfRange(bytes, start, offset);
  }

  public byte[] blob() {
    return raw(count());
  }

  public String text() {
    return text(count());
  }

  /** Reads {@code length} bytes of UTF-8. */
  public String text(int length) {
    return new String(bytes, skip(length), length, UTF_8);
  }

  public <T> List<T> list(Supplier<T> element) {
    List<T> items = new ArrayList<>();
    for (int left = count(); left > 0; left--) {
      items.add(element.get());
    }
    return List.copyOf(items);
  }

  /** Reads the name of an enum constant, so that stored bytes do not depend on their order. */
  public <E extends Enum<E>> E constant(Class<E> type) {
    String name = text();
    try {
      return Enum.valueOf(type, name);
    } catch (IllegalArgumentException e) {
      throw new MalformedBytesException("unknown " + type.getSimpleName());
    }
  }
}
