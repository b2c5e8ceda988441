package io.sharedcapture.core.internal.binlog;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.RowLayout;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Reads events' headers and bodies from a stream: the dump, or a compressed transaction in it. */
final class EventBodies {
  static final int HEADER_BYTES = 19;

  /** An update of the largest row has two images of it. */
  static final int LARGEST_BODY = 2 * RowLayout.MAX_ROW_BYTES + (64 << 10);

  /** The reader holds up to four copies of an event, and must leave room for all else. */
  static final int LARGEST_HELD = Math.min(LARGEST_BODY, Heap.roomFor(5));

  private static final int COMPRESSION_FIELD = 2;
  private static final int ZSTD = 0;
  private static final int UNCOMPRESSED = 255;

  /** An event's header; {@code next} is the offset of its end, cut to 32 bits. */
  record Header(long seconds, int type, long size, long next, int flags) {}

  private final EventHandler handler;
  private final byte[] header = new byte[HEADER_BYTES];
  private final byte[] buffer = new byte[128 << 10];
  private final byte[] waste = new byte[64 << 10];

  EventBodies(EventHandler handler) {
    this.handler = handler;
  }

  Header header(InputStream in) throws IOException {
    readFully(in, header, 0, HEADER_BYTES);
    ByteReader fields = new ByteReader(header);
    long seconds = fields.littleEndian(4);
    int type = fields.u8();
    fields.skip(4); // The server id.
    return new Header(
        seconds,
        type,
        fields.littleEndian(4),
        fields.littleEndian(4),
        (int) fields.littleEndian(2));
  }

  /** Reads a body. Of a large one that is not needed, or too large, only the start is kept. */
  Event body(InputStream in, Header of, long size, boolean wanted) throws IOException {
    if (size < 0) {
      throw new MalformedBytesException("an event is shorter than its header");
    }
    int first = (int) Math.min(size, buffer.length);
    readFully(in, buffer, 0, first);

    Event event = new Event(of.type(), buffer, first, first == size, false, of.flags());
    if (event.whole()) {
      return event;
    } else if (wanted && size <= LARGEST_HELD && handler.needsWhole(event)) {
      byte[] whole = Arrays.copyOf(buffer, (int) size);
      readFully(in, whole, first, whole.length - first);
      return new Event(of.type(), whole, whole.length, true, true, of.flags());
    }
    discard(in, size - first);
    return event;
  }

  /** Hands on the events of a compressed transaction one at a time, however large it is. */
  void unpack(InputStream in, long size) throws IOException {
    Section body = new Section(in, size);
    long compression = UNCOMPRESSED;
    for (long field; (field = packedInteger(body)) != 0; ) {
      ByteReader value = new ByteReader(body.readNBytes((int) packedInteger(body)));
      compression = field == COMPRESSION_FIELD ? value.packedInteger() : compression;
    }
    if (compression != ZSTD && compression != UNCOMPRESSED) {
      throw new MalformedBytesException("a transaction has the unknown compression " + compression);
    }
    try (InputStream events =
        new BufferedInputStream(
            compression == ZSTD ? new ZstdInputStreamNoFinalizer(body) : body)) {
      while (hasMore(events)) {
        Header inner = header(events);
        handler.handle(body(events, inner, inner.size() - HEADER_BYTES, true));
      }
    }
    discard(in, body.left);
  }

  private void discard(InputStream in, long count) throws IOException {
    for (long left = count; left > 0; left -= waste.length) {
      readFully(in, waste, 0, (int) Math.min(left, waste.length));
    }
  }

  private static boolean hasMore(InputStream in) throws IOException {
    in.mark(1);
    boolean more = in.read() >= 0;
    in.reset();
    return more;
  }

  /** The fields before a payload are small, so each of their numbers fits in one byte. */
  private static long packedInteger(InputStream in) throws IOException {
    int value = in.read();
    if (value < 0 || value > 250) {
      throw new MalformedBytesException("a compressed transaction has a malformed header");
    }
    return value;
  }

  private static void readFully(InputStream in, byte[] into, int at, int length)
      throws IOException {
    if (in.readNBytes(into, at, length) != length) {
      throw new EOFException("An event is cut short");
    }
  }

  /** The next bytes of a stream, which stays open. */
  private static final class Section extends InputStream {
    private final InputStream in;
    private long left;

    Section(InputStream in, long size) {
      this.in = in;
      this.left = size;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) == 1 ? one[0] & 0xFF : -1;
    }

    @Override
    public int read(byte[] into, int at, int length) throws IOException {
      if (left == 0) {
        return length == 0 ? 0 : -1;
      }
      int count = in.read(into, at, (int) Math.min(length, left));
      left -= Math.max(count, 0);
      return count;
    }
  }
}
