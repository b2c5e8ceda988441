package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Finds columns and indexes by name, in any letter case. */
final class Names {
  private Names() {}

  /** Returns the item's place, or -1. An exact match wins. */
  static <T> int find(List<T> items, Function<T, String> nameOf, String name) {
    List<String> names = items.stream().map(nameOf).toList();
    int exact = names.indexOf(name);
    return exact >= 0
        ? exact
        : IntStream.range(0, names.size())
            .filter(i -> names.get(i).equalsIgnoreCase(name))
            .findFirst()
            .orElse(-1);
  }

  static <T> int require(List<T> items, Function<T, String> nameOf, String name) {
    int found = find(items, nameOf, name);
    if (found < 0) {
      throw new UnreadableException("it names a column that the stored definition lacks");
    }
    return found;
  }

  static boolean isAscii(String text) {
    return text.chars().allMatch(c -> c < 0x80);
  }
}
