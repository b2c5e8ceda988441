package io.sharedcapture.flink.internal.source;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Failures that no restart can mend, which therefore end the job whatever its restart strategy. */
public final class Refusals {
  private Refusals() {}

  public static RuntimeException of(Reason reason, String detail, String remedy) {
    return of(new CaptureException(reason, detail, remedy));
  }

  static RuntimeException of(CaptureException cause) {
    return new SuppressRestartsException(cause);
  }

  /** Says that the log no longer has what follows a restored place. */
  static RuntimeException tooOld(String subscription) {
    return of(
        Reason.CURSOR_PRUNED,
        "The log no longer has the changes of subscription "
            + subscription
            + " that follow the job's savepoint or checkpoint. That is older than its savepoint retention, or gave way to a full log.",
        "Restore a newer one, or start the job without state. To keep the state and go on from the table's present rows, reload the subscription and restore again.");
  }
}
