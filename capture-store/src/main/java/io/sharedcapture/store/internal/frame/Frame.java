package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * One immutable entry of the log.
 *
 * @param unpacked what the payload was made of, where this process still has that
 */
public record Frame(Link link, byte[] payload, @Nullable ByteWriter unpacked) {
  public Frame(Link link, byte[] payload) {
    this(link, payload, null);
  }

  public FrameHeader header() {
    return link.header();
  }

  /** Returns whether the header and payload are the ones that the digest was made of. */
  public boolean isIntact(long captureToken) {
    return header().digest(captureToken, payload).equals(link.digest());
  }

  public ByteReader content() {
    return unpacked == null
        ? Payloads.unpack(payload)
        : new ByteReader(unpacked.array(), 0, unpacked.size());
  }
}
