package io.sharedcapture.values.internal.bytes;

/** Bytes do not have the form that their reader expects. The caller knows whose bytes they were. */
public final class MalformedBytesException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MalformedBytesException(String message) {
    super(message);
  }
}
