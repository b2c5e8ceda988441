package io.sharedcapture.core.internal.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.Zstd;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/** A server's binlog as bytes, and the packets in which a dump sends it. */
public final class Binlog {
  /** Every event's time. It lies ahead of the clock, so that no transaction counts as backlog. */
  public static final long SECONDS = 4_000_000_000L;

  static final int LARGEST_PACKET = 0xFF_FFFF;

  /** An event without its header and checksum. */
  public record Body(int type, ByteWriter bytes) {}

  private final List<byte[]> events = new ArrayList<>();
  private final Map<BinlogPlace, Integer> eventsBefore = new HashMap<>();
  private BinlogPlace end = new BinlogPlace("binlog.1", 4);
  private int files = 1;

  public Binlog() {
    beginFile();
  }

  public BinlogPlace end() {
    return end;
  }

  public List<byte[]> events() {
    return events;
  }

  public int eventsBefore(BinlogPlace place) {
    return eventsBefore.get(place);
  }

  public void append(Body body) {
    end = new BinlogPlace(end.file(), end.offset() + size(body));
    events.add(event(body, end.offset(), 0, true));
    eventsBefore.put(end, events.size());
  }

  public void rotate() {
    BinlogPlace next = new BinlogPlace("binlog." + ++files, 4);
    append(rotation(next));
    events.add(event(rotation(next), 0, 0, true));
    end = next;
    beginFile();
  }

  /** Returns what a dump sends before the event at a place in the middle of a file. */
  public static List<byte[]> opening(BinlogPlace at, boolean checksums) {
    return List.of(event(rotation(at), 0, 0, true), event(format(checksums), 0, 0, true));
  }

  /** Returns the event that holds a whole compressed transaction. */
  public static Body compressed(List<Body> transaction) {
    ByteWriter plain = new ByteWriter();
    transaction.forEach(body -> plain.raw(event(body, 0, 0, false)));
    byte[] packed = Zstd.compress(plain.toByteArray(), 1);
    ByteWriter out = new ByteWriter().u8(2).u8(1).u8(0);
    out.u8(3).u8(9).u8(254).littleEndian(plain.size(), 8);
    out.u8(1).u8(9).u8(254).littleEndian(packed.length, 8);
    return new Body(EventType.TRANSACTION_PAYLOAD, out.u8(0).raw(packed));
  }

  /** Returns a connection as the client hands it over: past the first packet's header. */
  public static InputStream wire(List<byte[]> events) {
    return new ByteArrayInputStream(packets(events).toByteArray());
  }

  static ByteWriter packets(List<byte[]> events) {
    ByteWriter out = new ByteWriter().raw(events.get(0));
    for (byte[] event : events.subList(1, events.size())) {
      byte[] message = new ByteWriter(event.length + 1).u8(0).raw(event).array();
      for (int at = 0; at <= message.length; at += LARGEST_PACKET) {
        int length = Math.min(LARGEST_PACKET, message.length - at);
        out.littleEndian(length, 3).u8(0).raw(message, at, length);
      }
    }
    return out;
  }

  static int size(Body body) {
    return EventBodies.HEADER_BYTES + body.bytes().size() + 4;
  }

  static byte[] event(Body body, long next, int flags, boolean checksum) {
    int size = size(body) - (checksum ? 0 : 4);
    ByteWriter out = new ByteWriter(size).littleEndian(SECONDS, 4).u8(body.type());
    out.littleEndian(1, 4).littleEndian(size, 4).littleEndian(next, 4).littleEndian(flags, 2);
    out.raw(body.bytes().array(), 0, body.bytes().size());
    if (checksum) {
      CRC32 crc = new CRC32();
      crc.update(out.array(), 0, out.size());
      out.littleEndian(crc.getValue(), 4);
    }
    return out.array();
  }

  private void beginFile() {
    append(format(true));
    append(new Body(EventType.PREVIOUS_GTIDS, new ByteWriter().littleEndian(0, 8)));
  }

  private static Body rotation(BinlogPlace to) {
    return new Body(
        EventType.ROTATE,
        new ByteWriter().littleEndian(to.offset(), 8).raw(to.file().getBytes(UTF_8)));
  }

  private static Body format(boolean checksums) {
    return new Body(
        EventType.FORMAT_DESCRIPTION, new ByteWriter().raw(new byte[98]).bool(checksums));
  }
}
