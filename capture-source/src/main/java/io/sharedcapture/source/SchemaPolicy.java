package io.sharedcapture.source;

/**
 * What a consumer does when its table is altered, truncated or dropped, or its old rows change. A
 * stop loses nothing: adapt the target and resume the subscription, and the sink is given the event
 * and what follows.
 */
public enum SchemaPolicy {
  /** Stops at every such event. */
  HOLD,
  /**
   * Goes on past what cannot hurt a sink that reads columns by name, such as new columns, wider
   * types and indexes, and stops at anything else, such as a truncate.
   */
  ADDITIVE,
  /**
   * Hands every event to the sink and goes on. Stale rows and lost changes are made up for by a
   * load, unless the subscription is for changes only or the sink keeps no rows.
   */
  FOLLOW
}
