package io.sharedcapture.source;

import io.sharedcapture.change.Change;

/** Takes one change at a time. One thread makes all calls. */
@FunctionalInterface
public interface ChangeHandler {
  /** Handles a change. When this returns, it counts as done. */
  void handle(Change change) throws Exception;
}
