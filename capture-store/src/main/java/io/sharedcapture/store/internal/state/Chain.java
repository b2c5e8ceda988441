package io.sharedcapture.store.internal.state;

import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.frame.Link;

/**
 * The two ends of a stream's chain of frames. The frames after the floor, up to the head, are kept.
 *
 * @param headSchema the SCHEMA frame in force after the head
 * @param changes live changes up to the head
 * @param floorSchema the SCHEMA frame in force after the floor, which is kept too
 * @param bytes what the kept frames count against the budget
 */
public record Chain(
    long stream,
    FrameRef head,
    long headSchema,
    long changes,
    FrameRef floor,
    long floorSchema,
    long bytes) {

  /** The stream of the ACK frames. Its floor is their anchor. */
  public static final long ACKS = 0;

  public static Chain empty(long stream) {
    return new Chain(stream, FrameRef.none(), 0, 0, FrameRef.none(), 0, 0);
  }

  public Chain extendedBy(Link link) {
    return new Chain(
        stream,
        link.ref(),
        link.header().schemaAfter(),
        link.header().changes(),
        floor,
        floorSchema,
        bytes + link.header().size());
  }

  public Chain prunedTo(Link link) {
    return new Chain(
        stream, head, headSchema, changes, link.ref(), link.header().schemaAfter(), bytes);
  }

  public Chain lessBytes(long freed) {
    return new Chain(stream, head, headSchema, changes, floor, floorSchema, bytes - freed);
  }
}
