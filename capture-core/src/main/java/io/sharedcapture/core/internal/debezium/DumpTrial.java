package io.sharedcapture.core.internal.debezium;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;

/** Asks for the binlog as a reader does, and hangs up at the first event. */
public final class DumpTrial {
  private DumpTrial() {}

  /** Returns what kept the first event from coming. */
  public static Optional<Throwable> run(Dump dump, long serverId) throws SQLException, IOException {
    try (PlainDump trial = new PlainDump(dump, serverId)) {
      return trial.read(events -> {});
    }
  }
}
