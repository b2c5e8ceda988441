package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.statement.Removal;
import io.sharedcapture.core.internal.statement.XaStep;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the source's binlog holds now, without its rows. A look-up that fails throws a {@link
 * CaptureException}.
 */
public interface BinlogIndex {

  /**
   * The server and its files.
   *
   * @param files the end of each, the oldest first
   * @param keptSeconds the age at which the server purges a file, or 0 if it does not
   */
  record Overview(
      String serverUuid,
      long serverId,
      boolean gtidsOn,
      GtidSet executed,
      GtidSet purged,
      List<BinlogPlace> files,
      long keptSeconds) {

    /** Returns the index of a file, or -1. */
    int indexOf(String file) {
      return files.stream().map(BinlogPlace::file).toList().indexOf(file);
    }

    BinlogPlace end() {
      return files.get(files.size() - 1);
    }

    BinlogPlace startOf(int file) {
      return new BinlogPlace(files.get(file).file(), 4);
    }

    boolean has(BinlogPlace place) {
      int file = indexOf(place.file());
      return file >= 0 && files.get(file).offset() >= place.offset();
    }
  }

  /**
   * A transaction, or an event outside any.
   *
   * @param body where its second event begins; 0 if it is no transaction
   * @param gtid the empty string if it has none
   * @param xa the XA transaction that it prepares, as a {@code START}, or decides
   * @param statement its DDL, if it is that
   * @param written the tables whose rows it has, each as its database, a dot and its name
   */
  record Entry(
      BinlogPlace start,
      long body,
      String gtid,
      long serverId,
      @Nullable XaStep xa,
      @Nullable Ddl statement,
      Set<String> written) {

    boolean isTransaction() {
      return body != 0;
    }

    /** Returns whether it is part of what has been read up to a point. */
    boolean isIn(ResumePoint point, GtidSet gtids, boolean byPlace) {
      return byPlace
          ? !start.hasReached(point.place())
          : !gtid.isEmpty() && gtids.containsAll(GtidSet.parse(gtid));
    }
  }

  /** A statement that may redefine tables, and whether it is a {@code CREATE TABLE}. */
  record Ddl(List<Removal> removals, boolean creates) {}

  Overview overview();

  /** Returns the GTIDs that the files before one have had. */
  GtidSet gtidsBefore(String file);

  /** Lists a file for as long as the test says to go on. */
  void list(String file, Predicate<Entry> goesOn);

  /** Returns the index of the last file that a reader who has some GTIDs can begin with. */
  default int lastFileAfter(GtidSet gtids, Overview now) {
    int low = 0;
    for (int high = now.files().size() - 1; low < high; ) {
      int middle = (low + high + 1) / 2;
      if (gtids.containsAll(gtidsBefore(now.files().get(middle).file()))) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}
