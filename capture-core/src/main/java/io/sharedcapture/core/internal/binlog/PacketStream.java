package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.values.internal.bytes.ByteReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;

/**
 * The bytes of one event after another, out of the dump's packets. An event can span packets and be
 * far larger than the heap, so none is ever collected here.
 */
final class PacketStream extends InputStream {
  private static final int LARGEST_PACKET = 0xFF_FFFF;
  private static final int ERROR = 0xFF;
  private static final int SQL_STATE_BYTES = 6;

  private final InputStream socket;
  private final byte[] buffer = new byte[256 << 10];
  private final byte[] single = new byte[1];
  private final CRC32 checksum = new CRC32();
  private int offset;
  private int limit;
  private int leftInPacket = LARGEST_PACKET;
  private boolean continued;

  /** Takes over at the first byte of an event that fits in one packet. */
  PacketStream(InputStream socket) {
    this.socket = socket;
  }

  /** Moves to the next event, once the present one has been read to its end. */
  void nextEvent() throws IOException {
    if (continued) {
      readPacketHeader(); // An empty packet ends an event that filled its last one.
    }
    readPacketHeader();
    leftInPacket--;
    int status = socketByte();
    if (status == ERROR) {
      ByteReader error = new ByteReader(readNBytes(leftInPacket));
      int code = (int) error.littleEndian(2);
      error.skip(SQL_STATE_BYTES);
      throw new DumpException(code, error.text(error.remaining()));
    } else if (status != 0) {
      throw new EOFException("The source ended the binlog stream");
    }
    checksum.reset();
  }

  /** Returns the CRC-32 of the event's bytes so far. */
  long checksum() {
    return checksum.getValue();
  }

  @Override
  public int read() throws IOException {
    return read(single, 0, 1) == 1 ? single[0] & 0xFF : -1;
  }

  @Override
  public int read(byte[] into, int at, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (leftInPacket == 0 && continued) {
      readPacketHeader();
    }
    if (leftInPacket == 0) {
      throw new IOException("An event is longer than its packet");
    }
    fillIfEmpty();
    int count = Math.min(length, Math.min(leftInPacket, limit - offset));
    System.arraycopy(buffer, offset, into, at, count);
    checksum.update(buffer, offset, count);
    offset += count;
    leftInPacket -= count;
    return count;
  }

  private void readPacketHeader() throws IOException {
    leftInPacket = socketByte() | socketByte() << 8 | socketByte() << 16;
    continued = leftInPacket == LARGEST_PACKET;
    socketByte(); // The sequence number.
  }

  private int socketByte() throws IOException {
    fillIfEmpty();
    return buffer[offset++] & 0xFF;
  }

  private void fillIfEmpty() throws IOException {
    while (offset == limit) {
      offset = 0;
      limit = socket.read(buffer, 0, buffer.length);
      if (limit < 0) {
        throw new EOFException("The source closed the binlog connection");
      }
    }
  }
}
