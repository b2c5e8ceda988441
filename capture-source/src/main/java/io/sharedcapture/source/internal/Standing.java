package io.sharedcapture.source.internal;

/** Where a member stands, and so what the reader must do for it next. */
enum Standing {
  /** It must be claimed, once it has started and any pause is over. */
  OUTSIDE,
  /** Another reader has it. The claim is tried again now and then. */
  STANDBY,
  /** Its sink's cursor must be fetched, and the place to go on from checked. */
  CLAIMED,
  /** Its sink must be given a new cursor, with no change. */
  MOVING,
  READING,
  /** It cannot go on, and that must be held against the store as it is now. */
  STOPPING,
  STOPPED,
  ENDED,
  /** It was dropped. */
  GONE
}
