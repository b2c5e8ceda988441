package io.sharedcapture.core.internal.binlog;

/** Is given the binlog's events in order, on one thread. */
public interface EventHandler {
  /** Is called once, before any event, when the binlog has proved to be the one that was left. */
  void resumed(EventEnd at);

  /** Returns whether a large event is worth holding in memory, given its start. */
  boolean needsWhole(Event start);

  /** Takes an event. Those of a compressed transaction come one by one, before its checksum. */
  void handle(Event event);

  /**
   * Says that an event, or a whole compressed transaction, has ended with a good checksum; or that
   * the source has left out all up to a place, since it was read from another server.
   */
  void passed(EventEnd end);

  /** Says that the source has nothing more to send. */
  void idle();
}
