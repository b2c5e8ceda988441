package io.sharedcapture.testkit.internal.fault;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.testkit.internal.Loopback;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;

/** The least of a binlog client: it logs in as root and hands out raw events. */
final class DumpClient implements AutoCloseable {
  private static final int PROTOCOL_41_WITH_PLUGINS = 0x200 | 0x8000 | 0x80000;

  /** An event's packet. */
  record Event(Packet packet) {
    int type() {
      return packet.payload()[5];
    }

    String text() {
      return new String(packet.payload(), ISO_8859_1);
    }

    boolean hasRightChecksum() {
      int checksumAt = packet.payload().length - 4;
      var crc = new CRC32();
      crc.update(packet.payload(), 1, checksumAt - 1);
      return (int) crc.getValue() == packet.body().getInt(checksumAt);
    }
  }

  private final Socket socket;
  private final DataInputStream in;

  DumpClient(int port, String file, int position) throws IOException {
    socket = new Socket(Loopback.port(port).getAddress(), port);
    socket.setSoTimeout(30_000);
    in = new DataInputStream(socket.getInputStream());
    receive();
    ByteBuffer login = buffer(32).putInt(PROTOCOL_41_WITH_PLUGINS).putInt(1 << 24).put((byte) 45);
    send(1, login, "root\0\0caching_sha2_password\0");
    receive();
    send(
        0,
        buffer(1).put((byte) 0x03),
        "SET @master_binlog_checksum = 'CRC32', @source_binlog_checksum = 'CRC32'");
    receive();
    send(0, buffer(11).put((byte) 0x12).putInt(position).putShort((short) 0).putInt(port), file);
    receive();
  }

  Event next() throws IOException {
    return new Event(receive());
  }

  Event skipTo(String text) throws IOException {
    Event event = next();
    while (!event.text().contains(text)) {
      event = next();
    }
    return event;
  }

  boolean hasData() throws IOException {
    return in.available() > 0;
  }

  private Packet receive() throws IOException {
    Packet packet = Packet.read(in);
    if (packet.kind() == Packet.ERROR) {
      throw new IOException(new String(packet.payload(), UTF_8));
    }
    return packet;
  }

  private void send(int sequence, ByteBuffer head, String tail) throws IOException {
    byte[] text = tail.getBytes(UTF_8);
    byte[] payload = new byte[head.capacity() + text.length];
    ByteBuffer.wrap(payload).put(head.clear()).put(text);
    new Packet(sequence, payload).write(socket.getOutputStream());
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
