package io.sharedcapture.store.internal.scan;

import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Root;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The log at one moment, as far as a scan needs it. */
public interface LogView {
  /** Work on one view. */
  interface Work<T> {
    T run(LogView view) throws SQLException;
  }

  /** Opens a fresh view for each piece of work. */
  interface Source {
    <T> T read(Work<T> work);
  }

  Root root() throws SQLException;

  Map<Long, Chain> chains(Collection<Long> streams) throws SQLException;

  List<Chain> chainsMovedAfter(long frame) throws SQLException;

  /** Returns the next links in order. Those of other streams may be among them. */
  List<Link> linksAfter(Collection<Long> streams, long frame, int limit) throws SQLException;

  Map<Long, Link> links(Collection<Long> numbers) throws SQLException;

  Map<Long, Frame> frames(Collection<Long> numbers) throws SQLException;

  Map<Long, byte[]> pieces(Collection<Long> ids) throws SQLException;
}
