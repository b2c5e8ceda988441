package io.sharedcapture.cli;

import io.sharedcapture.sink.Substitutes;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The options that say how copies differ from their sources. A comparison needs those that the
 * mirror has.
 */
final class CopyOptions {
  @Option(
      names = "--merge",
      paramLabel = "COLUMN",
      description =
          "Tables of one name share a copy, in which this column has the source database's name and leads the key.")
  @Nullable String tenantColumn;

  @Option(
      names = "--invalid-dates",
      paramLabel = "null|minus-infinity",
      description = "What PostgreSQL gets for a date such as 0000-00-00. Default: the table stops.")
  @Nullable String invalidDates;

  @Option(
      names = "--bad-characters",
      paramLabel = "CHARACTER",
      description =
          "What PostgreSQL gets for a NUL in text, or for bytes that are no character; '' for nothing. Default: the table stops.")
  @Nullable String badCharacters;

  @Option(
      names = "--rename",
      paramLabel = "NAME=NEW",
      description =
          "What a table or column is called in PostgreSQL, which takes no name over 63 bytes. Repeatable.")
  Map<String, String> names = new LinkedHashMap<>();

  Optional<String> tenantColumn() {
    if (tenantColumn != null && tenantColumn.isBlank()) {
      throw UsageErrors.invalid("--merge names no column.", "Give it a name, such as tenant.");
    }
    return Optional.ofNullable(tenantColumn).map(String::strip);
  }

  Substitutes substitutes(Target target) {
    Substitutes chosen = Substitutes.NONE;
    if (invalidDates != null) {
      chosen = chosen.forInvalidDates(dates(invalidDates));
    }
    if (badCharacters != null) {
      chosen = chosen.forBadCharacters(badCharacters);
    }
    for (Map.Entry<String, String> name : names.entrySet()) {
      chosen = chosen.forName(name.getKey().strip(), name.getValue().strip());
    }
    if (target instanceof MySqlTarget && !chosen.equals(Substitutes.NONE)) {
      throw UsageErrors.invalid(
          "--invalid-dates, --bad-characters and --rename are for a target in PostgreSQL.",
          "Leave them out: MySQL holds all that its source does.");
    }
    return chosen;
  }

  private static Substitutes.InvalidDates dates(String typed) {
    return switch (typed.strip().toLowerCase(Locale.ROOT).replace('_', '-')) {
      case "null" -> Substitutes.InvalidDates.NULL;
      case "minus-infinity", "-infinity" -> Substitutes.InvalidDates.MINUS_INFINITY;
      default ->
          throw UsageErrors.invalid(
              "The value of --invalid-dates is not valid.", "Give null or minus-infinity.");
    };
  }
}
