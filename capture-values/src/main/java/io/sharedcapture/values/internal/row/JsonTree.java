package io.sharedcapture.values.internal.row;

import static io.sharedcapture.values.internal.row.JsonPrinter.DOUBLE;
import static io.sharedcapture.values.internal.row.JsonPrinter.INT16;
import static io.sharedcapture.values.internal.row.JsonPrinter.INT32;
import static io.sharedcapture.values.internal.row.JsonPrinter.INT64;
import static io.sharedcapture.values.internal.row.JsonPrinter.LARGE_ARRAY;
import static io.sharedcapture.values.internal.row.JsonPrinter.LARGE_OBJECT;
import static io.sharedcapture.values.internal.row.JsonPrinter.LITERAL;
import static io.sharedcapture.values.internal.row.JsonPrinter.OPAQUE;
import static io.sharedcapture.values.internal.row.JsonPrinter.SMALL_ARRAY;
import static io.sharedcapture.values.internal.row.JsonPrinter.SMALL_OBJECT;
import static io.sharedcapture.values.internal.row.JsonPrinter.STRING;
import static io.sharedcapture.values.internal.row.JsonPrinter.UINT16;
import static io.sharedcapture.values.internal.row.JsonPrinter.UINT32;
import static io.sharedcapture.values.internal.row.JsonPrinter.UINT64;
import static io.sharedcapture.values.internal.row.JsonPrinter.isInline;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A value in MySQL's binary JSON that can be edited. A container is taken apart only when it is
 * looked into, and all else keeps its bytes, and so its exact type.
 */
final class JsonTree {
  private static final int WIDE = 4;
  private static final Comparator<String> KEY_ORDER =
      Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

  private final int type;
  private final byte[] bytes;
  private final int from;
  private final int to;
  private @Nullable Map<String, JsonTree> members;
  private @Nullable List<JsonTree> elements;

  private JsonTree(int type, ByteReader in) {
    this.type = type;
    bytes = in.array();
    from = in.offset();
    switch (type) {
      case SMALL_OBJECT, LARGE_OBJECT, SMALL_ARRAY, LARGE_ARRAY -> {
        in.skip(width());
        in.skip(in.littleEndian(width()) - 2L * width());
      }
      case LITERAL -> in.skip(1);
      case INT16, UINT16 -> in.skip(2);
      case INT32, UINT32 -> in.skip(4);
      case INT64, UINT64, DOUBLE -> in.skip(8);
      case STRING, OPAQUE -> {
        in.skip(type == OPAQUE ? 1 : 0);
        in.skip(in.count());
      }
      default -> throw new MalformedBytesException("JSON has a value of unknown type");
    }
    to = in.offset();
  }

  static JsonTree read(ByteReader in) {
    return new JsonTree(in.u8(), in);
  }

  /** Returns an object's members for editing. A key has a character for each of its bytes. */
  Map<String, JsonTree> members() {
    if (members == null) {
      members = new TreeMap<>(KEY_ORDER);
      List<JsonTree> values = children(SMALL_OBJECT, LARGE_OBJECT);
      ByteReader keys = at(2L * width());
      for (JsonTree value : values) {
        byte[] key = at(keys.littleEndian(width())).raw(keys.littleEndian(2));
        members.put(new String(key, ISO_8859_1), value);
      }
    }
    return members;
  }

  /** Returns an array's elements for editing. */
  List<JsonTree> elements() {
    if (elements == null) {
      elements = children(SMALL_ARRAY, LARGE_ARRAY);
    }
    return elements;
  }

  byte[] toBytes() {
    ByteWriter out = new ByteWriter(to - from + 64).u8(writtenType());
    write(out);
    return out.toByteArray();
  }

  private List<JsonTree> children(int smallType, int largeType) {
    if (type != smallType && type != largeType) {
      throw new MalformedBytesException("a JSON path leads into a value of another kind");
    }
    ByteReader entries = at(0);
    long count = entries.littleEndian(width());
    entries.skip(width() + (smallType == SMALL_OBJECT ? count * (width() + 2) : 0));
    List<JsonTree> children = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      int childType = entries.u8();
      ByteReader slot = at(entries.skip(width()) - from);
      children.add(
          new JsonTree(
              childType, isInline(childType, width()) ? slot : at(slot.littleEndian(width()))));
    }
    return children;
  }

  private void write(ByteWriter out) {
    if (members != null) {
      writeContainer(members.keySet(), members.values(), out);
    } else if (elements != null) {
      writeContainer(List.of(), elements, out);
    } else {
      out.raw(bytes, from, to - from);
    }
  }

  /**
   * Writes the large form: the count, the size, an entry for each key and value, and then those.
   */
  private static void writeContainer(
      Collection<String> keys, Collection<JsonTree> values, ByteWriter out) {
    int headerBytes = 2 * WIDE + keys.size() * (WIDE + 2) + values.size() * (1 + WIDE);
    ByteWriter entries = new ByteWriter(headerBytes);
    ByteWriter body = new ByteWriter();
    for (String key : keys) {
      entries.littleEndian(headerBytes + body.size(), WIDE).littleEndian(key.length(), 2);
      body.raw(key.getBytes(ISO_8859_1));
    }
    for (JsonTree value : values) {
      entries.u8(value.writtenType());
      if (isInline(value.type, WIDE)) {
        entries.littleEndian(value.at(0).littleEndian(value.to - value.from), WIDE);
      } else {
        entries.littleEndian(headerBytes + body.size(), WIDE);
        value.write(body);
      }
    }
    out.littleEndian(values.size(), WIDE).littleEndian(headerBytes + body.size(), WIDE);
    out.raw(entries.array(), 0, entries.size()).raw(body.array(), 0, body.size());
  }

  private int writtenType() {
    return members != null ? LARGE_OBJECT : elements != null ? LARGE_ARRAY : type;
  }

  private int width() {
    return type == LARGE_OBJECT || type == LARGE_ARRAY ? WIDE : 2;
  }

  private ByteReader at(long offset) {
    ByteReader in = new ByteReader(bytes, from, to);
    in.skip(offset);
    return in;
  }
}
