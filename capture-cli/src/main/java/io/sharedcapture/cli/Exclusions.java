package io.sharedcapture.cli;

import io.sharedcapture.store.TablePattern;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option that leaves tables out of patterns. */
final class Exclusions {
  @Option(
      names = "--exclude",
      paramLabel = "DB.TABLE",
      description =
          "A table or a pattern that no pattern takes. Repeat it, or list several with commas.")
  List<String> typed = new ArrayList<>();

  /** Returns names and patterns, the patterns with these exclusions. */
  List<TablePattern> from(List<TablePattern> asked) {
    if (!typed.isEmpty() && asked.stream().noneMatch(TablePattern::hasWildcard)) {
      throw UsageErrors.invalid(
          "--exclude leaves tables out of a pattern, and none is given.",
          "Give a pattern such as 'shop.*', with the * outside any backticks.");
    }
    String[] excluded =
        TableOptions.read(typed).stream().map(TablePattern::text).toArray(String[]::new);
    return asked.stream()
        .map(each -> each.hasWildcard() ? each.excluding(excluded) : each)
        .toList();
  }
}
