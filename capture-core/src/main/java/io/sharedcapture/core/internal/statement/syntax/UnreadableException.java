package io.sharedcapture.core.internal.statement.syntax;

/** A statement is not understood, or its result cannot be worked out exactly. */
public final class UnreadableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String why;

  /** Takes a clause such as "a default comes from an expression", free of statement text. */
  public UnreadableException(String why) {
    super(why);
    this.why = why;
  }

  /** Returns the failure for syntax that the parser does not know. */
  public static UnreadableException syntax() {
    return new UnreadableException("its syntax is not understood");
  }

  /** Returns the clause that says what stood in the way. */
  public String why() {
    return why;
  }
}
