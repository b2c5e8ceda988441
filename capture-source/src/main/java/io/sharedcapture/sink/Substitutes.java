package io.sharedcapture.sink;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a PostgreSQL copy gets in place of what PostgreSQL cannot hold. Without a substitute, such a
 * value or name stops its table. Start from {@link #NONE}: the constructor may gain components.
 *
 * @param invalidDates see {@link #forInvalidDates}
 * @param badCharacters see {@link #forBadCharacters}
 * @param names see {@link #forName}
 */
public record Substitutes(
    Optional<InvalidDates> invalidDates,
    Optional<String> badCharacters,
    Map<String, String> names) {
  /** No substitutes. */
  public static final Substitutes NONE =
      new Substitutes(Optional.empty(), Optional.empty(), Map.of());

  /** What a date such as {@code 0000-00-00} or {@code 2023-02-31} becomes. */
  public enum InvalidDates {
    /**
     * NULL. Date columns outside the key then lose their NOT NULL, and a key can have no such date.
     */
    NULL,
    /**
     * PostgreSQL's {@code -infinity}. In a key only the zero date becomes that, so that keys stay
     * apart.
     */
    MINUS_INFINITY
  }

  public Substitutes {
    names = Map.copyOf(names);
    if (badCharacters.filter(text -> !isCharacter(text)).isPresent()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The substitute for bad characters is not one character that PostgreSQL can hold.",
          "Give one such as ?, or none to leave them out.");
    }
    if (names.values().stream().anyMatch(name -> name.isEmpty() || name.indexOf(0) >= 0)) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "A substitute for a name is empty, or has a NUL.",
          "Give a plain name.");
    }
  }

  /** Chooses what a DATE, DATETIME or TIMESTAMP that no calendar has becomes. */
  public Substitutes forInvalidDates(InvalidDates substitute) {
    return new Substitutes(Optional.of(required(substitute, "substitute")), badCharacters, names);
  }

  /**
   * Chooses what takes the place of a NUL in text or JSON, and of bytes that are no character. It
   * does not apply in a key, where two rows could become one.
   *
   * @param substitute one character, or the empty string to leave them out
   */
  public Substitutes forBadCharacters(String substitute) {
    return new Substitutes(invalidDates, Optional.of(required(substitute, "substitute")), names);
  }

  /**
   * Gives each table and column of one name, in any letter case, another in the copy. PostgreSQL
   * takes no name over 63 bytes, and keeps some for itself, such as {@code xmin}.
   */
  public Substitutes forName(String inSource, String inCopy) {
    Map<String, String> more = new HashMap<>(names);
    more.keySet().removeIf(required(inSource, "name")::equalsIgnoreCase);
    more.put(inSource, required(inCopy, "substitute"));
    return new Substitutes(invalidDates, badCharacters, more);
  }

  private static boolean isCharacter(String text) {
    return text.codePoints().count() <= 1
        && text.codePoints()
            .noneMatch(code -> code == 0 || Character.getType(code) == Character.SURROGATE);
  }
}
