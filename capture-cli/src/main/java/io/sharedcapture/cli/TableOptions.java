package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Option;

/** The option that lists the source's tables. */
final class TableOptions {
  @Option(
      names = {"--table", "--tables"},
      required = true,
      arity = "1..*",
      hideParamSyntax = true,
      paramLabel = "DB.TABLE",
      description =
          "A source table, whose copy has its name in the target's database. Repeat it, or list"
              + " several with commas or spaces.")
  List<String> typed = new ArrayList<>();

  /** Returns each table once, in the order given. */
  List<TableName> names() {
    Set<TableName> names = new LinkedHashSet<>();
    typed.forEach(list -> read(list, names));
    return List.copyOf(names);
  }

  /** A name can hold a comma, so only one that follows a whole name can be a separator. */
  private static void read(String list, Set<TableName> names) {
    String rest = list.replaceFirst(",\\s*$", "");
    int comma = rest.indexOf(',');
    while (comma >= 0 && parsed(rest).isEmpty()) {
      Optional<TableName> first = parsed(rest.substring(0, comma));
      if (first.isPresent()) {
        names.add(first.get());
        rest = rest.substring(comma + 1);
        comma = -1;
      }
      comma = rest.indexOf(',', comma + 1);
    }
    names.add(TableName.parse(rest));
  }

  private static Optional<TableName> parsed(String text) {
    try {
      return Optional.of(TableName.parse(text));
    } catch (CaptureException notOneName) {
      return Optional.empty();
    }
  }
}
