package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.Digest;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** A frame's place in its chain: its header and the digest that is stored for it. */
public record Link(FrameHeader header, Digest digest) {
  /** Returns the ids of the pieces that these frames have. */
  public static List<Long> pieces(Collection<Link> links) {
    return links.stream()
        .flatMap(link -> Stream.ofNullable(link.header().piece()))
        .map(PieceRef::id)
        .toList();
  }

  public long number() {
    return header.number();
  }

  public FrameRef ref() {
    return new FrameRef(header.number(), digest);
  }
}
