package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.Optional;

/** What a reader checks before it resumes. Its time does not grow with the log. */
public final class StartCheck {
  private StartCheck() {}

  /**
   * Checks the store's links and returns its state, or empty if the capture is new.
   *
   * @throws CaptureException naming the first thing that is missing or altered
   */
  public static Optional<LogState> run(Tables tables, ChainCheck chains) {
    Findings findings = new Findings();
    Optional<LogState> state = new LinkCheck(tables, findings).run();
    // A cursor is deleted with its subscription's row. A reader that has lost a subscription must
    // not pass that table's changes, and the barriers that prove the loss may be on any page.
    boolean everyPage = tables.cursors().hasStray();
    if (everyPage) {
      chains.rewind();
    }
    boolean more;
    do {
      more = chains.checkOrStay(tables, findings);
    } while (more && everyPage);
    findings.refuseIfAny();
    return state;
  }
}
