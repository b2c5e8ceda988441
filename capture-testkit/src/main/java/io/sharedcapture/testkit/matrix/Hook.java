package io.sharedcapture.testkit.matrix;

/**
 * A place in the child's own code, around the library, at which it can be paused or made to fail.
 */
enum Hook {
  /** The sink is about to be given a batch. */
  WRITE,
  /** The sink reaches into its batch for the last time, going by the batch before. */
  LAST_READ,
  /** The sink has returned. A JDBC sink's transaction is still open. */
  WRITTEN,
  /** The host's checkpoint is about to be saved. */
  CHECKPOINT,
  /**
   * Debezium has heard of a stored batch, and is flushing offsets. Needs {@link
   * Setting#TRACE_ENGINE}.
   */
  ACKNOWLEDGEMENT;

  enum Action {
    /** One thread waits until the hook is freed. */
    PAUSE,
    FAIL_ONCE,
    /** Every thread fails until the hook is freed. */
    FAIL
  }
}
