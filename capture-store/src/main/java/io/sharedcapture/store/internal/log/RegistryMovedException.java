package io.sharedcapture.store.internal.log;

/**
 * A request was cancelled, replaced or dropped between the reader's look at it and the commit. The
 * commit is rolled back, and the reader decides again from the resume point.
 */
public final class RegistryMovedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public RegistryMovedException(String message) {
    super(message);
  }
}
