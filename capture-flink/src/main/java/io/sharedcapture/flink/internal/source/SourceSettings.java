package io.sharedcapture.flink.internal.source;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.scan.Mending;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a source was told.
 *
 * @param names the subscriptions, each to a table or to a pattern
 * @param retention for how long a snapshot can be restored once the job has read past it
 * @param table what to subscribe to under the one name, if a job starts without that subscription
 * @param keepsRows whether the job keeps the tables' rows. It then needs a load to begin with, and
 *     a reload takes it past a gap
 * @param checkpointed false if no checkpoint will ever come, so that cursors are released as they
 *     pass
 */
public record SourceSettings(
    StoreAddress store,
    List<String> names,
    Duration retention,
    @Nullable String table,
    boolean keepsRows,
    Mending mending,
    boolean checkpointed)
    implements Serializable {
  public static final Duration DEFAULT_RETENTION = Duration.ofHours(1);

  public SourceSettings {
    if (names.isEmpty() || names.stream().anyMatch(String::isBlank)) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The source has no subscription, or a blank name for one.",
          "Name those that it is to read.");
    } else if (retention.isNegative()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT, "The savepoint retention is negative.", "Raise it.");
    }
  }

  public SourceSettings(
      StoreAddress store, List<String> names, Duration retention, Mending mending) {
    this(store, names, retention, null, false, mending, true);
  }

  public SourceSettings withCheckpoints(boolean enabled) {
    return new SourceSettings(store, names, retention, table, keepsRows, mending, enabled);
  }
}
