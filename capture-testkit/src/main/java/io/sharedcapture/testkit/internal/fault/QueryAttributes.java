package io.sharedcapture.testkit.internal.fault;

import java.nio.ByteBuffer;
import java.util.BitSet;

/** The named values that can precede a COM_QUERY's text, such as a tracing context. */
final class QueryAttributes {
  private QueryAttributes() {}

  /** Moves from the start of the attributes to the start of the text. */
  static void skip(ByteBuffer in) {
    int[] types = new int[(int) Packet.lengthEncoded(in)];
    Packet.lengthEncoded(in); // the number of sets, always one
    if (types.length == 0) {
      return;
    }
    byte[] bitmap = new byte[(types.length + 7) / 8];
    in.get(bitmap);
    in.get(); // says that types follow, as they always do
    for (int i = 0; i < types.length; i++) {
      types[i] = in.getShort() & 0xFF;
      advance(in, Packet.lengthEncoded(in)); // the name
    }
    BitSet nulls = BitSet.valueOf(bitmap);
    for (int i = 0; i < types.length; i++) {
      if (!nulls.get(i)) {
        advance(in, valueLength(types[i], in));
      }
    }
  }

  private static long valueLength(int type, ByteBuffer in) {
    return switch (type) {
      case 1 -> 1; // TINY
      case 2, 13 -> 2; // SHORT, YEAR
      case 3, 4, 9 -> 4; // LONG, FLOAT, INT24
      case 5, 8 -> 8; // DOUBLE, LONGLONG
      default -> Packet.lengthEncoded(in);
    };
  }

  private static void advance(ByteBuffer in, long bytes) {
    in.position(in.position() + (int) bytes);
  }
}
