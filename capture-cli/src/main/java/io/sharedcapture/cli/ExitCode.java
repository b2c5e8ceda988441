package io.sharedcapture.cli;

import io.sharedcapture.error.Reason;

/** The process's exit statuses. Scripts rely on the numbers. */
enum ExitCode {
  OK(0, "Done, and nothing was found wrong."),
  FOUND(1, "compare, verify, check or status --check found something wrong."),
  USAGE(2, "The arguments cannot be used."),
  REFUSED(3, "The request was refused. The message has the remedy."),
  UNAVAILABLE(4, "A server cannot be reached, or time ran out. Repeating is safe."),
  UNDECIDED(5, "compare found rows that never agreed, but may be on their way."),
  BUG(70, "An unexpected failure."),
  OUTPUT_LOST(74, "The output was closed or its disk is full, so it is incomplete.");

  private final int number;
  private final String meaning;

  ExitCode(int number, String meaning) {
    this.number = number;
    this.meaning = meaning;
  }

  static ExitCode of(Reason reason) {
    return switch (reason) {
      case INVALID_ARGUMENT, UNKNOWN_CAPTURE -> USAGE;
      case TIMEOUT, SOURCE_BUSY, SOURCE_UNAVAILABLE, STORE_UNAVAILABLE, TARGET_UNAVAILABLE ->
          UNAVAILABLE;
      case INTERNAL -> BUG;
      default -> REFUSED;
    };
  }

  /** Returns whether a consumer's problem is of a kind that it retries. */
  static boolean mayPass(Reason reason) {
    return reason == Reason.SINK_FAILED
        || reason == Reason.CHECKPOINT_REFUSED
        || of(reason) == UNAVAILABLE;
  }

  int number() {
    return number;
  }

  String meaning() {
    return meaning;
  }
}
