package io.sharedcapture.source;

/**
 * What a consumer does when its table is altered, truncated or dropped. Holding loses nothing:
 * adapt the target and resume the subscription, and the sink is given the event and what follows.
 */
public enum SchemaPolicy {
  /** Holds at every such event. */
  HOLD,
  /** Goes on past new columns and indexes, and holds at anything else. */
  ADDITIVE,
  /** Hands every event to the sink and goes on. At a gap, it asks for a reload by itself. */
  FOLLOW
}
