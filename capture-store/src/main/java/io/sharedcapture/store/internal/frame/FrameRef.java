package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;

/** A frame, by number and digest. The number alone proves nothing: a restored store reuses it. */
public record FrameRef(long number, Digest digest) {
  /** Returns what the first frame of a stream names as its previous one. */
  public static FrameRef none() {
    return new FrameRef(0, Digest.zero());
  }

  public static FrameRef read(ByteReader in) {
    return new FrameRef(in.varint(), Digest.read(in));
  }

  public void write(ByteWriter out) {
    out.varint(number).raw(digest.bytes());
  }
}
