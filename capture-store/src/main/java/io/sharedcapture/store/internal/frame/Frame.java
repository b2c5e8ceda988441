package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;

/** One immutable entry of the log. */
public record Frame(Link link, byte[] payload) {
  public FrameHeader header() {
    return link.header();
  }

  /** Returns whether the header and payload are the ones that the digest was made of. */
  public boolean isIntact(long captureToken) {
    return header().digest(captureToken, payload).equals(link.digest());
  }

  public ByteReader content() {
    return Payloads.unpack(payload);
  }
}
