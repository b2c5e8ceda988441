package io.sharedcapture.store.internal.state;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.Base64;
import java.util.zip.CRC32;

/**
 * What a {@link Cursor} says.
 *
 * @param frame the last frame that was read, wholly or in part
 * @param position the last position that was read
 * @param whole whether all of that frame was read
 * @param changes the stream's live changes so far, which measures lag
 * @param loading whether a load has begun and not ended
 * @param ended whether the frame is the subscription's stop boundary
 * @param owed what the sink lacks, and the reader must ask for. Unless nothing, it is loading
 */
public record Bookmark(
    long subscription,
    int generation,
    FrameRef frame,
    long position,
    boolean whole,
    long changes,
    boolean loading,
    boolean ended,
    Owed owed) {
  private static final String PREFIX = "mysql.capture.groups.v1:";

  /**
   * A load that a sink needs, and whose start boundary it has yet to reach. The order is stored.
   */
  public enum Owed {
    NOTHING,
    /** The sink has been told that it began, so its boundary is no event. */
    ROWS,
    /** The sink has gone stale again since it was told, so it is told anew. */
    RESTART,
    /** The sink has asked for it. A load that is under way ends first. */
    ANOTHER_LOAD;

    /** Returns whether the sink's load is one whose rows have yet to begin. */
    public boolean isBegun() {
      return this == ROWS || this == RESTART;
    }
  }

  public Bookmark(
      long subscription,
      int generation,
      FrameRef frame,
      long position,
      boolean whole,
      long changes,
      boolean loading,
      boolean ended) {
    this(subscription, generation, frame, position, whole, changes, loading, ended, Owed.NOTHING);
  }

  /** Returns the place just before a start barrier, which always follows its SCHEMA frame. */
  public static Bookmark before(FrameHeader barrier, int generation) {
    return new Bookmark(
        barrier.subscription(),
        generation,
        barrier.previous(),
        barrier.firstPosition() - 1,
        true,
        barrier.changes(),
        false,
        false);
  }

  public static Bookmark after(
      Link link, long subscription, int generation, boolean loading, boolean ended) {
    return new Bookmark(
        subscription,
        generation,
        link.ref(),
        link.header().lastPosition(),
        true,
        link.header().changes(),
        loading,
        ended);
  }

  public static Bookmark of(Cursor cursor) {
    return parse(cursor.text());
  }

  /**
   * Returns this place before a start as a sink reaches it that has had an earlier generation. The
   * load that begins there is a reload to that sink.
   */
  public Bookmark fromEarlierGeneration() {
    return new Bookmark(
        subscription, generation - 1, frame, position, whole, changes, loading, ended);
  }

  public Bookmark owing(Owed load) {
    return new Bookmark(
        subscription,
        generation,
        frame,
        position,
        whole,
        changes,
        loading || load != Owed.NOTHING,
        ended,
        load);
  }

  /** Returns this place for a sink that has found its rows to be stale. */
  public Bookmark refreshing() {
    return owing(owed.isBegun() ? Owed.RESTART : Owed.ANOTHER_LOAD);
  }

  /** Returns the frame number up to which nothing is needed any more. */
  public long releasedFrame() {
    return whole ? frame.number() : frame.number() - 1;
  }

  /** Returns whether this place of a stream has read more than another. */
  public boolean isAfter(Bookmark other) {
    return frame.number() == other.frame.number()
        ? !other.whole && position > other.position
        : frame.number() > other.frame.number();
  }

  public Cursor toCursor() {
    return new Cursor(toText());
  }

  public String toText() {
    ByteWriter out = new ByteWriter().varint(subscription).varint(generation);
    frame.write(out);
    out.varint(position).bool(whole).varint(changes).bool(loading).bool(ended);
    if (owed != Owed.NOTHING) {
      out.u8(owed.ordinal());
    }
    CRC32 checksum = new CRC32();
    checksum.update(out.array(), 0, out.size());
    out.bigEndian(checksum.getValue(), 4);
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(out.toByteArray());
  }

  public static Bookmark parse(String text) {
    try {
      if (text.startsWith(PREFIX) && text.length() <= Cursor.MAX_LENGTH) {
        ByteReader in =
            new ByteReader(Base64.getUrlDecoder().decode(text.substring(PREFIX.length())));
        Bookmark bookmark =
            new Bookmark(
                in.varint(),
                (int) in.varint(),
                FrameRef.read(in),
                in.varint(),
                in.bool(),
                in.varint(),
                in.bool(),
                in.bool());
        if (in.remaining() > Integer.BYTES) {
          bookmark = bookmark.owing(Owed.values()[in.u8() % Owed.values().length]);
        }
        if (bookmark.toText().equals(text)) {
          return bookmark;
        }
      }
    } catch (IllegalArgumentException | MalformedBytesException e) {
      throw notACursor();
    }
    throw notACursor();
  }

  private static CaptureException notACursor() {
    return new CaptureException(
        Reason.CURSOR_MISMATCH,
        "The text is not a cursor, or was cut short or altered.",
        "Keep Cursor.text() unchanged, in a column of at least "
            + Cursor.MAX_LENGTH
            + " characters.");
  }
}
