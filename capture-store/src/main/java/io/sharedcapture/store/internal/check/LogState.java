package io.sharedcapture.store.internal.check;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.jdbc.Lease;
import io.sharedcapture.store.internal.log.Root;
import io.sharedcapture.store.internal.log.Tables;
import io.sharedcapture.store.internal.registry.Registration;
import java.util.List;
import java.util.Optional;

/**
 * All that a reader needs in order to resume, as of the resume point.
 *
 * @param streams those with a live subscription, the one that was sealed longest ago first
 */
public record LogState(
    Root root, ResumePoint resumePoint, List<Stream> streams, List<Prepared> prepared) {

  /** A stream, its schema and its live subscriptions. */
  public record Stream(long id, SchemaSeal seal, List<Registration> subscriptions) {}

  /**
   * Checks the store's links and returns its state, or empty if the capture is new.
   *
   * @throws CaptureException naming the first thing that is missing or altered
   */
  public static Optional<LogState> load(StoreParts store, Lease lease, ChainCheck chains) {
    Findings findings = new Findings();
    Optional<LogState> state =
        lease.use(
            sql -> {
              sql.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
              return sql.transaction(
                  "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
                  same -> {
                    Tables tables = store.tables(sql);
                    Optional<LogState> found = new LinkCheck(tables, findings).run();
                    // A reader that has lost a subscription must not pass that table's changes.
                    // Only its barriers prove the loss, and they may be on any page.
                    boolean everyPage = new RegistryCheck(tables, findings).hasStrayCursor();
                    if (everyPage) {
                      chains.rewind();
                    }
                    boolean more;
                    do {
                      more = chains.checkOrStay(tables, findings);
                    } while (more && everyPage);
                    return found;
                  });
            });
    findings.refuseIfAny();
    return state;
  }
}
