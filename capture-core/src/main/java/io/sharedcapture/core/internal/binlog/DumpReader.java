package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.values.internal.bytes.ByteReader;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a binlog dump: checks every event's checksum, follows the place, proves that no event was
 * left out, and hands on what lies after the resume point.
 */
public final class DumpReader {
  private static final long WIRE_OFFSET_MASK = 0xFFFF_FFFFL;
  private static final int CHECKSUM_BYTES = 4;

  private final EventHandler handler;
  private final EventBodies bodies;
  private final DumpStart start;
  private final boolean contiguous;
  private final byte[] trailer = new byte[CHECKSUM_BYTES];

  /** The resume point, until its last event has been read again and recognized. */
  private @Nullable ResumePoint unproven;

  private boolean resumed;

  /**
   * The connection asks for them, so events carry one until a file's first event says otherwise.
   */
  private boolean checksums = true;

  private String file = "";
  private long offset;
  private long fileBegunAt;

  public DumpReader(DumpStart start, EventHandler handler) {
    this.handler = handler;
    this.bodies = new EventBodies(handler);
    this.start = start;
    this.contiguous = start instanceof DumpStart.AtPlace;
    if (start instanceof DumpStart.AtPlace at && at.resumePoint().lastEventSize() > 0) {
      unproven = at.resumePoint();
    }
  }

  /**
   * Reads until the connection or the handler fails.
   *
   * @param socket stands at the first byte of the dump's first event
   */
  public void read(InputStream socket) throws IOException {
    PacketStream in = new PacketStream(socket);
    while (true) {
      EventBodies.Header header = bodies.header(in);
      switch (header.type()) {
        case EventType.FORMAT_DESCRIPTION -> beginFile(in, header);
        case EventType.ROTATE, EventType.HEARTBEAT, EventType.HEARTBEAT_V2 ->
            readNotice(in, header);
        default -> readLogged(in, header);
      }
      in.nextEvent();
    }
  }

  /** Returns the refusal for a binlog that is not the one in which a resume point was taken. */
  public static CaptureException lost(String detail) {
    return new CaptureException(
        Reason.BINLOG_LOST,
        detail,
        "Changes may be missing. Restore the binlog, or accept the gap, which reloads every subscription.");
  }

  private void beginFile(PacketStream in, EventBodies.Header header) throws IOException {
    Event event = bodies.body(in, header, header.size() - EventBodies.HEADER_BYTES, false);
    checksums = event.body()[event.length() - CHECKSUM_BYTES - 1] != 0;
    if (header.next() != 0) { // It is 0 when the dump begins in the middle of the file.
      advance(header);
    }
    fileBegunAt = header.seconds();
    if (unproven == null && !resumed) {
      if (start instanceof DumpStart.AtPlace at
          && at.resumePoint().fingerprint() != 0
          && at.resumePoint().fingerprint() != fileBegunAt) {
        throw notTheSame(at.resumePoint());
      }
      resume(withoutEvent());
    }
  }

  private void readNotice(PacketStream in, EventBodies.Header header) throws IOException {
    ByteReader body = bodies.body(in, header, bodySize(header), false).reader();
    check(in);
    if (unproven != null && !file.isEmpty()) {
      throw notTheSame(unproven);
    } else if (header.type() == EventType.ROTATE) {
      if (header.next() != 0) { // It is 0 in one that the dump makes up, and no file holds.
        advance(header);
      }
      offset = body.littleEndian(8);
      file = body.text(body.remaining());
    } else if (contiguous || header.next() == (offset & WIRE_OFFSET_MASK)) {
      handler.idle();
    } else if (start instanceof DumpStart.AfterGtids after && standsAt(header, after.serverEnd())) {
      advance(header);
      handler.passed(withoutEvent());
    }
  }

  /** Any earlier heartbeat may come from the middle of a transaction that is being left out. */
  private boolean standsAt(EventBodies.Header heartbeat, BinlogPlace end) {
    return file.equals(end.file())
        && offset < end.offset()
        && heartbeat.next() == (end.offset() & WIRE_OFFSET_MASK);
  }

  private EventEnd withoutEvent() {
    return new EventEnd(file, offset, 0, fileBegunAt, fileBegunAt);
  }

  private void readLogged(PacketStream in, EventBodies.Header header) throws IOException {
    ResumePoint toProve = unproven;
    Event event = null;
    if (header.type() == EventType.TRANSACTION_PAYLOAD && toProve == null) {
      bodies.unpack(in, bodySize(header));
    } else {
      event = bodies.body(in, header, bodySize(header), toProve == null);
    }
    long fingerprint = header.seconds() << 32 | check(in);
    advance(header);
    EventEnd end = new EventEnd(file, offset, header.size(), fingerprint, header.seconds());
    if (toProve != null) {
      prove(toProve, end);
      return;
    }
    if (event != null) {
      handler.handle(event);
    }
    handler.passed(end);
  }

  private void prove(ResumePoint resumePoint, EventEnd end) {
    if (offset == resumePoint.place().offset() && end.fingerprint() == resumePoint.fingerprint()) {
      unproven = null;
      resume(end);
    } else if (offset >= resumePoint.place().offset()) {
      throw notTheSame(resumePoint);
    }
  }

  private void resume(EventEnd at) {
    resumed = true;
    handler.resumed(at);
  }

  /** Offsets wrap on the wire at 4 GiB. Only a dump by GTIDs leaves events out. */
  private void advance(EventBodies.Header header) throws IOException {
    long step = (header.next() - offset) & WIRE_OFFSET_MASK;
    if (contiguous && step != header.size()) {
      if (unproven != null) {
        throw notTheSame(unproven);
      }
      throw new IOException("The event after " + file + ":" + offset + " did not arrive");
    }
    offset += step;
  }

  private long bodySize(EventBodies.Header header) {
    return header.size() - EventBodies.HEADER_BYTES - (checksums ? CHECKSUM_BYTES : 0);
  }

  /** Reads the event's checksum, if it has one, and returns the one of the bytes that came. */
  private long check(PacketStream in) throws IOException {
    long computed = in.checksum();
    if (checksums) {
      in.readNBytes(trailer, 0, CHECKSUM_BYTES);
      if (new ByteReader(trailer).littleEndian(CHECKSUM_BYTES) != computed) {
        throw new IOException(
            "The event after " + file + ":" + offset + " does not match its checksum");
      }
    }
    return computed;
  }

  private static CaptureException notTheSame(ResumePoint resumePoint) {
    return lost(
        "The event before "
            + resumePoint.place()
            + " is not the one that was read there: the source's binlog was reset or restored.");
  }
}
