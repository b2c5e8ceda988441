package io.sharedcapture.core.internal.simulation;

import java.util.EnumMap;
import java.util.Map;

/** What the simulation must reach, for its checks to mean anything. */
enum Branch {
  FRAMES_PRUNED,
  ROWS_SWEPT,
  HELD_BEYOND_ITS_RELEASE,
  CONSUMER_KILLED,
  CONSUMER_FROZEN,
  CONSUMER_LOSES_THE_STORE,
  REWIND_ORDERED,
  CHANGE_SKIPPED,
  CHANGE_GIVEN_UP_FOR_A_RELOAD,
  ROTATION,
  COMPRESSED_TRANSACTION,
  ROLLBACK,
  ROLLBACK_TO_SAVEPOINT,
  ROLLBACK_INTO_A_STAGED_PIECE,
  STAGED_PIECE_PUBLISHED,
  STAGED_PIECE_DISCARDED,
  STAGING_DISCARDED_BY_A_NEW_OWNER,
  XA_KEPT_ACROSS_A_RESTART,
  XA_DELIVERED,
  XA_DELIVERED_ACROSS_A_START,
  XA_GAP_ACROSS_A_START,
  XA_NEVER_PREPARED,
  INCIDENT,
  PARTIAL_IMAGE,
  ALTER_DELIVERED,
  ALTER_UNSEEN,
  TRUNCATE_DELIVERED,
  DROP_DELIVERED,
  BOUNDARY_AT_ITS_PLACE,
  BOUNDARY_AFTER_ITS_PLACE,
  BOUNDARY_OUTDATED_BY_DDL,
  BOUNDARY_LOST_WITH_ITS_TERM,
  BOUNDARY_WITHDRAWN,
  WITHDRAWN_AFTER_THE_READER_LOOKED,
  SUBSCRIPTION_DROPPED,
  STREAM_SHARED,
  RELOAD_WHILE_CAPTURING,
  RELOAD_AFTER_A_GAP,
  CHUNK_WHOLE,
  CHUNK_WITHOUT_ITS_CHANGED_ROWS,
  CHUNK_VOID,
  CHUNK_WAITS_FOR_A_COMMIT,
  CHUNK_OLDER_THAN_THE_BINLOG,
  CHUNK_GIVEN_UP,
  LOAD_RESUMED_AFTER_A_RESTART,
  LOAD_ENDED,
  CRASH,
  CLEAN_CLOSE,
  UNKNOWN_COMMIT_STORED,
  UNKNOWN_COMMIT_LOST,
  READER_WAITS_FOR_THE_COMMITTER,
  TRANSACTIONS_SHARE_A_COMMIT,
  PAGE_ENDS_BEFORE_THE_HEAD,
  STEP_ENDS_INSIDE_A_TRANSACTION,
  SCAN_STARTS_INSIDE_A_FRAME,
  SCAN_OF_AN_EARLIER_EPOCH,
  KEY_CHANGE_DELIVERED,
  DRAINED_TO_ITS_STOP;

  /** How often each was reached. */
  static final class Counts {
    private final Map<Branch, Integer> counts = new EnumMap<>(Branch.class);

    void add(Branch branch) {
      counts.merge(branch, 1, Integer::sum);
    }

    void addIf(boolean reached, Branch branch) {
      if (reached) {
        add(branch);
      }
    }

    int of(Branch branch) {
      return counts.getOrDefault(branch, 0);
    }

    @Override
    public String toString() {
      return counts.toString();
    }
  }
}
