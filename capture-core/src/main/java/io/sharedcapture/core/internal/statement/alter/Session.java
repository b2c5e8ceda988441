package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.core.internal.statement.syntax.SqlMode;
import java.util.function.Supplier;

/**
 * The settings under which an ALTER ran. Collations are given by id.
 *
 * @param collations asked only by a statement that needs them
 */
public record Session(
    SqlMode mode,
    int clientCollation,
    int connectionCollation,
    int utf8mb4Collation,
    boolean explicitTimestampDefaults,
    Supplier<Collations> collations) {

  Collation collation(String name) {
    return collations.get().named(name);
  }

  /** Returns the collation that naming only a character set gives. */
  Collation defaultOf(String charset) {
    Collation primary = collations.get().primaryOf(charset);
    return primary.charset().equals("utf8mb4")
        ? collations.get().withId(utf8mb4Collation)
        : primary;
  }

  String clientCharset() {
    return collations.get().withId(clientCollation).charset();
  }

  String connectionCharset() {
    return collations.get().withId(connectionCollation).charset();
  }
}
