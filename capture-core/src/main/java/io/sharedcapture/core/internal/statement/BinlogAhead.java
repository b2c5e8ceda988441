package io.sharedcapture.core.internal.statement;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The removals in the part of the binlog that the reader has yet to read. The server lists that
 * part without its rows, and each stretch is asked for once.
 */
final class BinlogAhead {
  private static final int FIRST_EVENT = 4;
  private static final int MAX_REMOVALS = 100_000;

  /** The file was purged meanwhile, or has an event that is larger than a packet. */
  private static final int CANNOT_LIST = 1220;

  private final BooleanSupplier cancelled;
  private final Map<Removal, BinlogPlace> lastSeen = new HashMap<>();

  /** The start of the last event that was listed. */
  private @Nullable BinlogPlace listed;

  BinlogAhead(BooleanSupplier cancelled) {
    this.cancelled = cancelled;
  }

  /**
   * Returns the removals up to the end of the binlog, each with the start of its last event.
   *
   * @param place the start of an event, and not before that of an earlier call
   * @param since at or after that place; events that begin before it do not count
   */
  Map<Removal, BinlogPlace> from(BinlogPlace place, BinlogPlace since, Sql sql)
      throws SQLException {
    lastSeen.values().removeIf(seen -> !seen.hasReached(place));
    BinlogPlace start = listed == null || place.hasReached(listed) ? place : listed;
    List<BinlogPlace> ends =
        sql.list("SHOW BINARY LOGS", row -> new BinlogPlace(row.getString(1), row.getLong(2)));
    List<String> files = ends.stream().map(BinlogPlace::file).toList();
    int first = files.indexOf(start.file());
    boolean complete = first >= 0;
    for (int i = first; complete && i < files.size(); i++) {
      complete = list(i == first ? start : new BinlogPlace(files.get(i), FIRST_EVENT), sql);
    }
    lastSeen.values().removeIf(seen -> !seen.hasReached(since));
    BinlogPlace end = ends.get(ends.size() - 1);
    return complete
        ? Map.copyOf(lastSeen)
        : Map.of(Removal.ANYTHING, new BinlogPlace(end.file(), end.offset() - 1));
  }

  /**
   * Returns a place just past the start of the last event that may redefine a table, as of {@link
   * #from}.
   */
  Optional<BinlogPlace> pastLastChange(
      TableName table, BinlogPlace place, BinlogPlace since, Sql sql) throws SQLException {
    return from(place, since, sql).entrySet().stream()
        .filter(entry -> entry.getKey().redefines(table))
        .map(Map.Entry::getValue)
        .reduce((one, other) -> one.hasReached(other) ? one : other)
        .map(last -> new BinlogPlace(last.file(), last.offset() + 1));
  }

  /** Lists the rest of a file, and returns whether it got to the end. */
  private boolean list(BinlogPlace start, Sql sql) throws SQLException {
    String listing = "SHOW BINLOG EVENTS IN ? FROM " + start.offset() + " LIMIT " + Long.MAX_VALUE;
    try (PreparedStatement statement = sql.connection().prepareStatement(listing)) {
      statement.setString(1, start.file());
      statement.setFetchSize(Integer.MIN_VALUE); // One row at a time.
      ResultSet events = statement.executeQuery();
      while (events.next()) {
        if (cancelled.getAsBoolean()) {
          sql.connection().abort(Runnable::run); // Closing would read the rest first.
          throw new CaptureException(
              Reason.CLOSED, "The reader stopped while it looked ahead.", "Nothing is needed.");
        }
        if (lastSeen.size() < MAX_REMOVALS) {
          note(new BinlogPlace(start.file(), events.getLong("Pos")), events);
        }
      }
      return lastSeen.size() < MAX_REMOVALS;
    } catch (SQLException e) {
      if (e.getErrorCode() == CANNOT_LIST) {
        return false;
      }
      throw e;
    }
  }

  private void note(BinlogPlace place, ResultSet event) throws SQLException {
    if (event.getString("Event_type").equals("Query")) {
      Removal.in(event.getBytes("Info")).forEach(removal -> lastSeen.put(removal, place));
    }
    listed = place;
  }
}
