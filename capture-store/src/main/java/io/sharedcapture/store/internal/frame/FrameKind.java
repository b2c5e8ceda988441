package io.sharedcapture.store.internal.frame;

/** What a frame holds. */
public enum FrameKind {
  /** Row changes of one stream. */
  GROUP,
  /** The schema from here on, and why it was sealed. */
  SCHEMA,
  /** A subscription's start, the end of its load, or its stop. */
  BARRIER,
  /** Something that rows cannot express. */
  GAP,
  /** A chunk of an initial load, for one subscription. */
  SNAPSHOT,
  /** Proof for the resume point. */
  ACK
}
