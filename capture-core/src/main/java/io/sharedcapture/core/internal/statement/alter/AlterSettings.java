package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.core.internal.statement.syntax.SqlMode;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The settings under which an ALTER ran.
 *
 * @param utf8mb4Collation the id of {@code default_collation_for_utf8mb4}
 * @param timeZone the session's, or the empty string if the statement converted no time between
 *     zones
 * @param systemTimeZone asked only by a statement that needs it, as are the collations
 */
public record AlterSettings(
    SqlMode mode,
    MySqlCharset client,
    MySqlCharset connection,
    int utf8mb4Collation,
    boolean explicitTimestampDefaults,
    String timeZone,
    Supplier<String> systemTimeZone,
    Supplier<Collations> collations) {

  /** Returns the offset at which times were converted, unless the zone has had several. */
  Optional<ZoneOffset> offset() {
    if (timeZone.isEmpty() || timeZone.equalsIgnoreCase("SYSTEM")) {
      // Any other abbreviation, even GMT, can belong to a zone with summer time.
      return Optional.of(ZoneOffset.UTC)
          .filter(utc -> timeZone.isEmpty() || systemTimeZone.get().equals("UTC"));
    }
    try {
      ZoneRules rules = ZoneId.of(timeZone).getRules();
      return Optional.of(rules.getOffset(Instant.EPOCH)).filter(offset -> rules.isFixedOffset());
    } catch (DateTimeException unknownToJava) {
      return Optional.empty();
    }
  }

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
