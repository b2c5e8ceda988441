package io.sharedcapture.error;

/**
 * Why something was refused or stopped. The names are stable and are stored; later versions may add
 * more.
 */
public enum Reason {
  /** An argument or setting cannot be used. */
  INVALID_ARGUMENT,
  /** A call's time ran out. What it asked for may still happen. */
  TIMEOUT,
  /** The object was closed, or the calling thread was interrupted. */
  CLOSED,

  /** The source cannot be reached, or broke the connection. */
  SOURCE_UNAVAILABLE,
  /**
   * A lock on the source, or a commit that waits for a replica, holds this up. It goes on by
   * itself.
   */
  SOURCE_BUSY,
  /** The source is a replica that has stopped, or is far behind. Capture goes on when that does. */
  REPLICA_BEHIND,
  /** A setting or privilege on the source rules capture out. */
  SOURCE_UNFIT,
  /** The source is another server than before, and lacks what was read so far. */
  SOURCE_CHANGED,
  /** A part of the binlog that is still needed was purged or reset. */
  BINLOG_LOST,
  /**
   * A parked subscription's changes wait in a part of the binlog that the source will soon purge.
   */
  BINLOG_EXPIRING,
  /** The binlog holds an event that cannot be understood. */
  UNKNOWN_EVENT,
  /** Another binlog client uses the same replica server id. */
  SERVER_ID_CLASH,
  /** A store that was named is on the source's server. */
  SAME_SERVER,

  /** The store cannot be reached, or broke the connection. */
  STORE_UNAVAILABLE,
  /** A setting or privilege on the store's server rules it out. */
  STORE_UNFIT,
  /** Something in the store is missing or altered. */
  STORE_DAMAGED,
  /** The store was written by a newer version of the library. */
  STORE_FORMAT_NEWER,
  /** The database holds no store, or no capture of that name. */
  UNKNOWN_CAPTURE,
  /** Another reader or consumer has the role. */
  OWNED_ELSEWHERE,
  /** The log holds as many bytes as its budget allows. */
  BUDGET_SPENT,

  /** The table does not exist, or the account cannot see it. */
  TABLE_NOT_FOUND,
  /** The table cannot be captured: a view, no usable key, an unknown column and the like. */
  TABLE_UNSUPPORTED,
  /**
   * The source does not log cascades, and a parent cannot be watched or a sink does not handle one.
   */
  UNLOGGED_CASCADE,
  /** An initial load waits for room, or large transactions set it back. It goes on by itself. */
  LOAD_DELAYED,
  /** No subscription has the name. */
  UNKNOWN_SUBSCRIPTION,
  /** The name is taken by a different request, or the subscription's state forbids the call. */
  SUBSCRIPTION_CONFLICT,
  /** The request was cancelled before the subscription started. */
  CANCELLED,

  /** The cursor belongs to another subscription or another history of the log. */
  CURSOR_MISMATCH,
  /** The changes after the cursor are no longer kept. */
  CURSOR_PRUNED,
  /** The table changed in a way that rows cannot express. */
  GAP,
  /** The table was altered, truncated or dropped, and the sink does not follow that. */
  SCHEMA_CHANGED,
  /** A value has no exact form in the Java type that was asked for. */
  VALUE_UNREPRESENTABLE,

  /** The JVM's heap has no room for a row. */
  OUT_OF_MEMORY,
  /** The sink or its target fails. It is retried, and stops once its retries are spent. */
  SINK_FAILED,
  /** The host's checkpoint code failed. */
  CHECKPOINT_REFUSED,
  /** The target cannot be reached, or broke the connection. */
  TARGET_UNAVAILABLE,
  /** The target table does not fit the subscription, or holds rows of unknown origin. */
  TARGET_UNFIT,
  /** The target's rows differ from what the log says they were. */
  TARGET_DRIFT,

  /** A fault in the library itself, or a later version's reason, whose name leads the detail. */
  INTERNAL
}
