package io.sharedcapture.store;

import io.sharedcapture.schema.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One part of a {@link TablePattern}.
 *
 * @param pieces the plain texts between its wildcards
 */
record Glob(List<String> pieces) {
  static Glob of(String text, boolean quoted) {
    return new Glob(quoted ? List.of(text) : List.of(text.split("\\*", -1)));
  }

  boolean hasWildcard() {
    return pieces.size() > 1;
  }

  boolean matchesInAnyCase(String name) {
    return matches(name, true);
  }

  /**
   * Returns the names that match. Of those that differ only in case, exact matches are preferred.
   */
  List<String> choose(Collection<String> names) {
    Set<String> exact =
        names.stream()
            .filter(name -> matches(name, false))
            .map(Glob::lower)
            .collect(Collectors.toSet());
    return names.stream().filter(name -> matches(name, !exact.contains(lower(name)))).toList();
  }

  /** Returns it without quotes. */
  String plain() {
    return String.join("*", pieces);
  }

  /** Returns it as it is typed, in quotes only where it needs them. */
  @Override
  public String toString() {
    return hasWildcard() || plain().matches("[^\\s`\"*.]([^*.]*[^\\s*.])?")
        ? plain()
        : TableName.quote(plain());
  }

  private boolean matches(String name, boolean anyCase) {
    int at = 0;
    for (int i = 0; i < pieces.size(); i++) {
      String piece = pieces.get(i);
      int latest = i == 0 ? 0 : name.length() - piece.length();
      if (i > 0 && i == pieces.size() - 1) {
        at = Math.max(at, latest);
      }
      while (at <= latest && !name.regionMatches(anyCase, at, piece, 0, piece.length())) {
        at++;
      }
      if (at > latest) {
        return false;
      }
      at += piece.length();
    }
    return at == name.length();
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
