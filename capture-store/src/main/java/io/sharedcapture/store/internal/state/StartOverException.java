package io.sharedcapture.store.internal.state;

/**
 * Has the reader start again from the resume point, though nothing is wrong. For one, a request was
 * withdrawn between the reader's look at it and the commit, which is then rolled back.
 */
public final class StartOverException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public StartOverException(String message) {
    super(message);
  }
}
