package io.sharedcapture.testkit.matrix;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the cases that bear on a sink ask of the application on the source. */
sealed interface Writes permits Workload, OwnWrites {
  /** Returns the tables that are subscribed. */
  List<String> tables();

  /** Returns those that {@link #once} can change. */
  List<String> written();

  /** Commits one transaction. */
  void once();

  /** Commits one transaction that is as small as it can be. */
  void least();

  /** Commits one transaction of at least five changes. */
  void several();

  /** Commits transactions that are meant to change every table. */
  void everywhere();

  /** Deletes a row behind the binlog's back, so that only a reload can tell. */
  void deleteUnlogged(String table);

  void truncate(String table);

  List<Map<String, @Nullable String>> expectedRows(String table);
}
