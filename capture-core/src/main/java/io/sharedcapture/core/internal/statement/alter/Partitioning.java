package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import java.util.stream.Stream;

/** Reads the partition and tablespace operations, which always end their statement. */
final class Partitioning {
  private Partitioning() {}

  /** Passes an operation that keeps every row, if one comes next. Throws at one that may not. */
  static boolean accept(TokenCursor in) {
    if (in.at("DISCARD") || in.at("IMPORT")) {
      throw new UnreadableException("it discards or imports a tablespace");
    }
    if (at(in, "DROP", "TRUNCATE", "EXCHANGE", "REPAIR")) {
      throw new UnreadableException("it removes or replaces the rows of a partition");
    }
    boolean reorganizes = at(in, "REORGANIZE");
    if (!reorganizes
        && !at(in, "ADD", "COALESCE", "REBUILD", "OPTIMIZE", "ANALYZE", "CHECK")
        && !in.at("PARTITION", "BY")
        && !in.at("REMOVE", "PARTITIONING")) {
      return false;
    }
    while (!in.atEnd()) {
      if (reorganizes && in.at("VALUES", "IN")) {
        throw new UnreadableException("it rewrites partition lists, which deletes unlisted rows");
      }
      in.next();
    }
    return true;
  }

  private static boolean at(TokenCursor in, String... verbs) {
    return Stream.of(verbs).anyMatch(verb -> in.at(verb, "PARTITION"));
  }
}
