package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.storage.ParkingTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tables {@code capture_parked} and {@code capture_fork}. */
record JdbcParkingTable(Statements sql, long capture) implements ParkingTable {

  private static final String OF_STREAMS = " WHERE capture = ? AND stream IN :ids";

  @Override
  public Map<Long, ParkedStream> parked() {
    Map<Long, ParkedStream> parked = new HashMap<>();
    sql.listIfTableExists(
            "SELECT stream, place, kept_seconds, problem FROM capture_parked WHERE capture = ?",
            JdbcParkingTable::intact,
            capture)
        .forEach(found -> found.ifPresent(stream -> parked.put(stream.stream(), stream)));
    return parked;
  }

  @Override
  public void park(Collection<ParkedStream> streams) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (ParkedStream parked : streams) {
      rows.add(
          new Object[] {capture, parked.stream(), parked.place().toBytes(), parked.keptSeconds()});
    }
    sql.insert(
        "REPLACE INTO capture_parked (capture, stream, place, kept_seconds) VALUES :rows", rows);
  }

  @Override
  public void move(Collection<Long> streams, ParkedPlace place) {
    sql.updateByIds(
        "UPDATE capture_parked SET place = ?, problem = NULL" + OF_STREAMS,
        streams,
        place.toBytes(),
        capture);
  }

  @Override
  public void note(Collection<Long> streams, long keptSeconds, @Nullable Problem problem) {
    sql.updateByIds(
        "UPDATE capture_parked SET kept_seconds = ?, problem = ?" + OF_STREAMS,
        streams,
        keptSeconds,
        Problems.toColumn(problem),
        capture);
  }

  @Override
  public void unpark(Collection<Long> streams) {
    sql.updateByIds("DELETE FROM capture_parked" + OF_STREAMS, streams, capture);
  }

  @Override
  public Forks forks() {
    return new Forks(
        sql.listIfTableExists(
            "SELECT stream, parent, frame FROM capture_fork WHERE capture = ?",
            row -> new Forks.Fork(row.getLong(1), row.getLong(2), row.getLong(3)),
            capture));
  }

  @Override
  public void add(Forks.Fork fork) {
    sql.update(
        "INSERT INTO capture_fork (capture, stream, parent, frame) VALUES (?, ?, ?, ?)",
        capture,
        fork.stream(),
        fork.parent(),
        fork.frame());
  }

  @Override
  public void forget(long stream) {
    unpark(List.of(stream));
    sql.update("DELETE FROM capture_fork WHERE capture = ? AND stream = ?", capture, stream);
  }

  @Override
  public void shutOutOlderFormats() {
    if (sql.number(StoreFormat.LEAST_TO_KNOW) < 2) {
      sql.update("INSERT IGNORE INTO capture_format (version) VALUES (2)");
    }
  }

  private static Optional<ParkedStream> intact(ResultSet row) throws SQLException {
    ParkedPlace place = ParkedPlace.read(row.getBytes(2)).orElse(null);
    return place == null
        ? Optional.empty()
        : Optional.of(
            new ParkedStream(
                row.getLong(1), place, row.getLong(3), Problems.fromColumn(row.getBytes(4))));
  }
}
