package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.core.internal.statement.syntax.SqlMode;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.util.function.Supplier;

/**
 * The settings under which an ALTER ran.
 *
 * @param utf8mb4Collation the id of {@code default_collation_for_utf8mb4}
 * @param usedTimeZone whether the statement converted any time between zones
 * @param collations asked only by a statement that needs them
 */
public record AlterSettings(
    SqlMode mode,
    MySqlCharset client,
    MySqlCharset connection,
    int utf8mb4Collation,
    boolean explicitTimestampDefaults,
    boolean usedTimeZone,
    Supplier<Collations> collations) {

  Collation collation(String name) {
    return collations.get().named(name);
  }

  /** Returns the collation that naming only a character set gives. */
  Collation defaultOf(String charset) {
    Collation primary = collations.get().primaryOf(charset);
    return primary.charset() == MySqlCharset.UTF8MB4
        ? collations.get().withId(utf8mb4Collation)
        : primary;
  }
}
