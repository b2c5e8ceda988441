package io.sharedcapture.flink;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Reason;
import io.sharedcapture.flink.internal.source.Refusals;
import java.io.Serializable;
import org.apache.flink.util.Collector;

/**
 * Makes a stream's records of changes and events. It runs in the source, in commit order, and its
 * records get their change's commit time as their timestamp.
 *
 * @param <T> the records' type
 */
@FunctionalInterface
public interface ChangeMapper<T> extends Serializable {
  /** Gives any number of records for a change. */
  void change(Change change, Collector<T> out) throws Exception;

  /**
   * Gives any number of records for an event. Unless it is overridden it gives none, and fails the
   * job at a truncate, a drop, a reload, stale rows or a cascade, which remove or alter rows
   * without a change for each.
   */
  default void event(TableEvent event, Collector<T> out) throws Exception {
    String remedy =
        "Build the source with a ChangeMapper whose event method handles that, and restore the job.";
    String orAppend = " A job that keeps no rows can call appending() instead.";
    boolean reload = event instanceof TableEvent.LoadBegan load && load.reload();
    boolean dropped = event instanceof TableEvent.Dropped;
    if (reload || dropped || event instanceof TableEvent.Truncated) {
      throw Refusals.of(
          Reason.SCHEMA_CHANGED,
          event.schema().name()
              + (reload ? " is being reloaded" : dropped ? " was dropped" : " was truncated")
              + ", which removes rows without a change for each.",
          remedy + orAppend);
    } else if (event instanceof TableEvent.Stale stale
        && !stale.onlyNewColumns()
        && !stale.loadFollows()) {
      throw Refusals.of(
          Reason.SCHEMA_CHANGED,
          "Rows of "
              + event.schema().name()
              + " have changed without a change for each. "
              + stale.cause(),
          remedy + orAppend);
    } else if (event instanceof TableEvent.Cascaded) {
      throw Refusals.of(
          Reason.UNLOGGED_CASCADE,
          "A foreign key can have changed rows of "
              + event.schema().name()
              + " that the source does not log.",
          remedy);
    }
  }
}
