package io.sharedcapture.cli;

/** A command whose options have been filled in. */
interface Action {
  /** Does the work. A {@code CaptureException} becomes a message and an exit status. */
  ExitCode run(Console console);
}
