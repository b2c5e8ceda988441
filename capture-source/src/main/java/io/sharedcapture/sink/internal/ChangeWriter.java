package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.Reason;
import java.sql.SQLException;
import java.util.List;

/** Writes one change as the source made it, and stops the subscription if that cannot be done. */
record ChangeWriter(Target target, Feed feed, Rows rows) {

  void write(Change change) throws SQLException {
    try {
      rows.insist(target, change.duringLoad() ? () -> load(change) : () -> stream(change));
    } catch (SQLException e) {
      target.throwUnlessLasting(feed.route(), e);
      if (isDuplicate(e) && !change.duringLoad()) {
        throw drift("already has a row with the key, or with a unique value, of", change);
      }
      throw feed.route()
          .unfit(
              "refuses " + name(change) + ": " + target.dialect().describe(e),
              "Mend that and resume the subscription, or skip the change.");
    }
  }

  private void stream(Change change) throws SQLException {
    Row before = change.before();
    Row after = change.after();
    if (before == null) {
      rows.insert(target, List.of(change.row()));
    } else if (after == null
        ? rows.delete(target, List.of(before)) == 0
        : !rows.update(target, before, after)) {
      throw drift("has no row for", change);
    }
  }

  private void load(Change change) throws SQLException {
    Row after = change.after();
    if (after == null) {
      rows.delete(target, List.of(change.row()));
      return;
    }
    Row before = change.before();
    Row keyed = before != null && change.keyChanged() ? before : after;
    boolean ownConstraints = feed.table().hasUniqueKeysBeyond(after.schema());
    if (ownConstraints && !feed.sweeping()) {
      upsert(keyed, after);
      return;
    }
    try {
      target.dialect().recoverably(target, () -> upsert(keyed, after));
    } catch (SQLException e) {
      if (!isDuplicate(e)) {
        throw e;
      }
      // Under the source's own constraints, a rival is out of date. Under others, only a row that
      // the reload has not written surely is.
      rows.evictRivals(
          target,
          keyed,
          after,
          ownConstraints ? new WrittenKeys(target, feed.route()).isStale(feed.table()) : "TRUE");
      upsert(keyed, after);
    }
    if (feed.sweeping()) {
      rows.noteKeys(target, List.of(after));
    }
  }

  private void upsert(Row keyed, Row after) throws SQLException {
    if (!rows.update(target, keyed, after)
        && (keyed.equals(after) || !rows.update(target, after, after))) {
      rows.insert(target, List.of(after));
    }
  }

  private boolean isDuplicate(SQLException e) {
    return target.dialect().classify(e) == Dialect.Trouble.DUPLICATE;
  }

  private RuntimeException drift(String fault, Change change) {
    return feed.route()
        .stop(
            Reason.TARGET_DRIFT,
            fault + " " + name(change),
            "Something else has written to it, or it has a unique key that the source lacks. Reload"
                + " the subscription, or mend the table and resume it.");
  }

  private static String name(Change change) {
    return "the " + change.kind() + " of version " + change.version();
  }
}
