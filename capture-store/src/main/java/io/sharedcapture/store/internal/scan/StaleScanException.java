package io.sharedcapture.store.internal.scan;

/** The log has a new owner and may have been restored, so the cursors must be checked again. */
public final class StaleScanException extends RuntimeException {
  private static final long serialVersionUID = 1;

  StaleScanException() {
    super("the log has a new epoch");
  }
}
