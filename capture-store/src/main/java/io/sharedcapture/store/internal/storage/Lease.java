package io.sharedcapture.store.internal.storage;

/**
 * A named lock on the store's server, and work on the connection that holds it. Any failure of that
 * connection ends the lease.
 *
 * <p>The server frees it at once when the holder closes or dies, and after the lease's length when
 * the holder freezes. Either way the session's open transaction has ended by then, so the next
 * holder never meets a commit whose outcome is still open. Keeping it writes nothing.
 */
public interface Lease extends Transactions, AutoCloseable {
  String name();

  boolean isHeld();

  /** Throws what ended the lease, if anything has. */
  void check();

  @Override
  void close();
}
