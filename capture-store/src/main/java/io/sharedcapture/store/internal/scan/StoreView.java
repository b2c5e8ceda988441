package io.sharedcapture.store.internal.scan;

import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.jdbc.StoreConnections;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Root;
import io.sharedcapture.store.internal.log.Tables;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The log in one InnoDB snapshot. */
public record StoreView(Tables tables) implements LogView {
  public static LogView.Source of(StoreParts store) {
    return new LogView.Source() {
      @Override
      public <T> T read(Work<T> work) {
        return store.snapshot(tables -> work.run(new StoreView(tables)));
      }
    };
  }

  /** Returns a source whose every view is the one snapshot that the caller has opened. */
  public static LogView.Source within(Tables tables) {
    return new LogView.Source() {
      @Override
      public <T> T read(Work<T> work) {
        try {
          return work.run(new StoreView(tables));
        } catch (SQLException e) {
          throw StoreConnections.failure(e);
        }
      }
    };
  }

  @Override
  public Root root() throws SQLException {
    return tables.root().read();
  }

  @Override
  public Map<Long, Chain> chains(Collection<Long> streams) throws SQLException {
    return tables.streams().find(streams);
  }

  @Override
  public List<Chain> chainsMovedAfter(long frame) throws SQLException {
    return tables.streams().movedAfter(frame);
  }

  /** For several streams it reads every link, which bounds the query however quiet they are. */
  @Override
  public List<Link> linksAfter(Collection<Long> streams, long frame, int limit)
      throws SQLException {
    return streams.size() == 1
        ? tables.frames().linksOf(streams.iterator().next(), frame, Long.MAX_VALUE, limit)
        : tables.frames().linksAfter(frame, limit);
  }

  @Override
  public Map<Long, Link> links(Collection<Long> numbers) throws SQLException {
    return tables.frames().links(numbers);
  }

  @Override
  public Map<Long, Frame> frames(Collection<Long> numbers) throws SQLException {
    return tables.frames().frames(numbers);
  }

  @Override
  public Map<Long, byte[]> pieces(Collection<Long> ids) throws SQLException {
    return tables.pieces().payloads(ids);
  }
}
