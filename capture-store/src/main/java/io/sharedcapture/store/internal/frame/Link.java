package io.sharedcapture.store.internal.frame;

/** A frame's place in its chain: its header and the digest that is stored for it. */
public record Link(FrameHeader header, Digest digest) {
  public long number() {
    return header.number();
  }

  public FrameRef ref() {
    return new FrameRef(header.number(), digest);
  }
}
