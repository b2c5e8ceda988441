package io.sharedcapture.error;

import org.jspecify.annotations.Nullable;

/**
 * A refusal or failure, with a reason code and a remedy. Act on the {@link #reason}, which is
 * stable; the message is for people, and its words can change.
 */
public final class CaptureException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Problem problem;

  public CaptureException(Reason reason, String detail, String remedy) {
    this(new Problem(reason, detail, remedy), null);
  }

  public CaptureException(Reason reason, String detail, String remedy, @Nullable Throwable cause) {
    this(new Problem(reason, detail, remedy), cause);
  }

  public CaptureException(Problem problem, @Nullable Throwable cause) {
    super(problem.toString(), cause);
    this.problem = problem;
  }

  /** Returns the reason, what was found and the remedy. */
  public Problem problem() {
    return problem;
  }

  /** Returns the code to act on. */
  public Reason reason() {
    return problem.reason();
  }
}
