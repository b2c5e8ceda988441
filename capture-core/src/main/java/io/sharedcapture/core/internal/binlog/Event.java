package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.store.internal.bytes.ByteReader;

/**
 * One event, without its header and checksum.
 *
 * @param body its bytes, valid only during the call that it is given to, unless {@code owned}
 * @param length how many of them there are here
 * @param whole false if the event is too large to hold, and only its start is here
 * @param owned whether the array is this event's alone, and may be kept
 * @param ignorable whether the server says that a reader which does not know the type may pass it
 */
public record Event(
    int type, byte[] body, int length, boolean whole, boolean owned, boolean ignorable) {
  public ByteReader reader() {
    return new ByteReader(body, 0, length);
  }
}
