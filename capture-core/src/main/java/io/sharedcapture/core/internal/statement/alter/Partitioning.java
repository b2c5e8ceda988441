package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the partition and tablespace operations, which always end their statement. */
final class Partitioning {
  private final TokenCursor in;
  private @Nullable Harm harm;

  Partitioning(TokenCursor in) {
    this.in = in;
  }

  /** Returns how the operation removes or replaces rows, if it can. */
  Optional<Harm> harm() {
    return Optional.ofNullable(harm);
  }

  /** Passes an operation, if one comes next. */
  boolean accept() {
    boolean reorganizes = at("REORGANIZE");
    if (in.at("DISCARD") || in.at("IMPORT")) {
      harm = Harm.toRows("a tablespace was discarded or imported");
    } else if (at("DROP", "TRUNCATE", "EXCHANGE", "REPAIR")) {
      harm = Harm.toRows("the rows of a partition were removed or replaced");
    } else if (!reorganizes
        && !at("ADD", "COALESCE", "REBUILD", "OPTIMIZE", "ANALYZE", "CHECK")
        && !in.at("PARTITION", "BY")
        && !in.at("REMOVE", "PARTITIONING")) {
      return false;
    }
    while (!in.atEnd()) {
      if (reorganizes && in.at("VALUES", "IN")) {
        harm = Harm.toRows("partition lists were rewritten, which deletes unlisted rows");
      }
      in.next();
    }
    return true;
  }

  private boolean at(String... verbs) {
    return Stream.of(verbs).anyMatch(verb -> in.at(verb, "PARTITION"));
  }
}
