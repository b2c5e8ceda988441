package io.sharedcapture.values.internal.row;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * All that can be observed of a JSON value. A streamed row holds it in MySQL's binary form. No
 * query returns that, so a loaded row holds the text and the types, behind a byte that is no type
 * of MySQL's.
 *
 * @param text what the server prints, in UTF-8
 * @param types a {@link JsonType}'s letter for each number and string, in the text's order
 */
record JsonDocument(byte[] text, byte[] types) {
  /** The text follows, and parsing it gives the right types. */
  private static final int TEXT = 0xFF;

  /** The number of types follows, then their letters, then the text. */
  private static final int TYPED_TEXT = 0xFE;

  static JsonDocument of(Cell json) {
    int form = form(json.image(), json.from(), json.to());
    if (form == TEXT) {
      return parsed(json.bytes());
    } else if (form == TYPED_TEXT) {
      return new JsonDocument(
          json.bytes(), new ByteReader(json.image(), json.from() + 1, json.to()).blob());
    }
    ByteWriter types = new ByteWriter();
    byte[] text = JsonPrinter.print(json.image(), json.from(), json.to(), types);
    return new JsonDocument(text, types.toByteArray());
  }

  /** Returns the text of a stored value, in whichever form that is. */
  static byte[] text(byte[] bytes, int from, int to) {
    int form = form(bytes, from, to);
    if (form != TEXT && form != TYPED_TEXT) {
      return JsonPrinter.print(bytes, from, to, null);
    }
    ByteReader in = new ByteReader(bytes, from + 1, to);
    in.skip(form == TYPED_TEXT ? in.count() : 0);
    return in.raw(in.remaining());
  }

  /** Returns the stored form of a document that has the types which parsing gives. */
  static byte[] stored(byte[] text) {
    return new ByteWriter(text.length + 1).u8(TEXT).raw(text).array();
  }

  /** Returns the stored form of a document, given the result of {@link JsonType#lettersSql}. */
  static byte[] stored(byte[] text, byte[] reported) {
    byte[] parsed = parsed(text).types;
    requireFit(parsed.length == reported.length);
    int[] order = serverOrder(text);
    byte[] types = new byte[reported.length];
    for (int i = 0; i < order.length; i++) {
      requireFit(JsonType.of(reported[i]).isNumber() == JsonType.of(parsed[order[i]]).isNumber());
      types[order[i]] = reported[i];
    }
    return Arrays.equals(types, parsed)
        ? stored(text)
        : new ByteWriter().u8(TYPED_TEXT).blob(types).raw(text).toByteArray();
  }

  static boolean areIdentical(Cell one, Cell other) {
    return Arrays.equals(one.bytes(), other.bytes())
        && Arrays.equals(of(one).types, of(other).types);
  }

  /** Returns what {@link JsonType#lettersSql} gives for this document. */
  byte[] reportedTypes() {
    ByteWriter reported = new ByteWriter(types.length);
    Arrays.stream(serverOrder(text)).forEach(index -> reported.u8(types[index]));
    return reported.toByteArray();
  }

  JsonType typeOf(JsonScalars scalar) {
    requireFit(scalar.index() < types.length);
    return JsonType.of(types[scalar.index()]);
  }

  /** Returns the indexes of the scalars in the order in which the server reports them. */
  private static int[] serverOrder(byte[] text) {
    LongStream.Builder ranks = LongStream.builder();
    for (JsonScalars scalar = new JsonScalars(text); scalar.next(); ) {
      ranks.add(scalar.serverRank());
    }
    return ranks.build().sorted().mapToInt(rank -> (int) rank).toArray();
  }

  private static JsonDocument parsed(byte[] text) {
    ByteWriter types = new ByteWriter();
    for (JsonScalars scalar = new JsonScalars(text); scalar.next(); ) {
      types.u8(scalar.parsedType().letter);
    }
    return new JsonDocument(text, types.toByteArray());
  }

  private static int form(byte[] bytes, int from, int to) {
    return from == to ? 0 : bytes[from] & 0xFF;
  }

  private static void requireFit(boolean fits) {
    if (!fits) {
      throw new MalformedBytesException("the types in a JSON document do not fit its text");
    }
  }
}
