package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.values.internal.bytes.ByteReader;

/**
 * One event, without its header and checksum.
 *
 * @param body its bytes, valid only during the call that it is given to, unless {@code owned}
 * @param length how many of them there are here
 * @param whole false if the event is too large to hold, and only its start is here
 * @param owned whether the array is this event's alone, and may be kept
 * @param flags those of its header
 */
public record Event(int type, byte[] body, int length, boolean whole, boolean owned, int flags) {
  private static final int THREAD_SPECIFIC = 0x04;
  private static final int IGNORABLE = 0x80;

  /** Returns whether the server says that a reader which does not know the type may pass it. */
  public boolean ignorable() {
    return (flags & IGNORABLE) != 0;
  }

  /**
   * Returns whether a statement depends on its session, as any that uses a temporary table does.
   */
  public boolean threadSpecific() {
    return (flags & THREAD_SPECIFIC) != 0;
  }

  /** Returns whether a larger heap would hold events that this one leaves out. */
  public static boolean sizeIsBoundByHeap() {
    return EventBodies.LARGEST_HELD < EventBodies.LARGEST_BODY;
  }

  public ByteReader reader() {
    return new ByteReader(body, 0, length);
  }
}
