package io.sharedcapture.testkit.internal.fault;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A message of the MySQL protocol. On the wire, one of 16 MiB or more takes several frames. */
record Packet(int sequence, byte[] payload) {
  static final int OK = 0x00;
  static final int EOF = 0xFE;
  static final int ERROR = 0xFF;

  private static final int FULL_FRAME = 0xFF_FFFF;

  static Packet read(DataInputStream in) throws IOException {
    int header = Integer.reverseBytes(in.readInt());
    int sequence = header >>> 24;
    byte[] payload = new byte[0];
    while (true) {
      int length = header & FULL_FRAME;
      payload = Arrays.copyOf(payload, payload.length + length);
      in.readFully(payload, payload.length - length, length);
      if (length < FULL_FRAME) {
        return new Packet(sequence, payload);
      }
      header = Integer.reverseBytes(in.readInt());
    }
  }

  void write(OutputStream out) throws IOException {
    for (int frame = 0; frame <= payload.length / FULL_FRAME; frame++) {
      int offset = frame * FULL_FRAME;
      int length = Math.min(FULL_FRAME, payload.length - offset);
      out.write(length);
      out.write(length >>> 8);
      out.write(length >>> 16);
      out.write(sequence + frame);
      out.write(payload, offset, length);
    }
    out.flush();
  }

  /** The first byte: a request's command or a reply's kind. -1 if there is none. */
  int kind() {
    return payload.length == 0 ? -1 : payload[0] & 0xFF;
  }

  /** A little-endian view that starts after the first byte. */
  ByteBuffer body() {
    return ByteBuffer.wrap(payload).order(ByteOrder.LITTLE_ENDIAN).position(1);
  }

  /** The server's status flags, from an OK or EOF packet. */
  int status() {
    ByteBuffer body = body();
    if (kind() == EOF && payload.length == 5) {
      body.getShort(); // warnings
    } else {
      lengthEncoded(body); // affected rows
      lengthEncoded(body); // last insert id
    }
    return body.getShort() & 0xFFFF;
  }

  boolean contains(byte[] bytes) {
    for (int start = 0; start + bytes.length <= payload.length; start++) {
      if (Arrays.equals(payload, start, start + bytes.length, bytes, 0, bytes.length)) {
        return true;
      }
    }
    return false;
  }

  static long lengthEncoded(ByteBuffer in) {
    int first = in.get() & 0xFF;
    return switch (first) {
      case 0xFC -> in.getShort() & 0xFFFF;
      case 0xFD -> (in.getShort() & 0xFFFF) | ((in.get() & 0xFF) << 16);
      case 0xFE -> in.getLong();
      default -> first;
    };
  }
}
