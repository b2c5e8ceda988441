package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.TablePattern;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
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
          "A source table, or a pattern such as 'shop.*'. A copy has its table's name, in the target's database. Repeat it, or list"
              + " several with commas or spaces.")
  List<String> typed = new ArrayList<>();

  @Mixin Exclusions exclusions = new Exclusions();

  /** Returns each table that is named without a wildcard, once, in the order given. */
  List<TableName> names() {
    return all().stream()
        .filter(each -> !each.hasWildcard())
        .map(each -> TableName.parse(each.text()))
        .toList();
  }

  /** Returns each pattern once, in the order given. */
  List<TablePattern> patterns() {
    return all().stream().filter(TablePattern::hasWildcard).toList();
  }

  /** Returns the named tables, and one for each pattern that can match in a database. */
  List<TableName> namesAndSamplesIn(String database) {
    Stream<TableName> samples =
        patterns().stream()
            .flatMap(
                pattern ->
                    Stream.of(new TableName(database, TableName.parse(pattern.text()).table()))
                        .filter(pattern::matches));
    return Stream.concat(names().stream(), samples).toList();
  }

  /** Returns the named tables, and then those that the patterns match on a server now. */
  List<TableName> namesOn(ServerUrl source) {
    Set<TableName> names = new LinkedHashSet<>(names());
    for (TablePattern pattern : patterns()) {
      try (Connection connection = new Connections(source).getConnection()) {
        List<TableName> found = pattern.tablesOn(connection, database -> true);
        if (found.isEmpty()) {
          throw new CaptureException(
              Reason.TABLE_NOT_FOUND,
              "No table matches " + pattern + ".",
              "Check the pattern, and that the account has SELECT on its tables.");
        }
        names.addAll(found);
      } catch (SQLException e) {
        throw new CaptureException(
            Reason.SOURCE_UNAVAILABLE,
            "The source's tables cannot be listed, with error "
                + e.getErrorCode()
                + " ("
                + e.getSQLState()
                + ").",
            "Check that it can be reached, and the user and the password.");
      }
    }
    return List.copyOf(names);
  }

  private List<TablePattern> all() {
    return exclusions.from(read(typed));
  }

  /** Reads names and patterns that may be listed with commas, and returns each once. */
  static List<TablePattern> read(List<String> lists) {
    Set<TablePattern> names = new LinkedHashSet<>();
    lists.forEach(list -> read(list, names));
    return List.copyOf(names);
  }

  /** A name can hold a comma, so only one that follows a whole name can be a separator. */
  private static void read(String list, Set<TablePattern> names) {
    String rest = list.replaceFirst(",\\s*$", "");
    int comma = rest.indexOf(',');
    while (comma >= 0 && parsed(rest).isEmpty()) {
      Optional<TablePattern> first = parsed(rest.substring(0, comma));
      if (first.isPresent()) {
        names.add(first.get());
        rest = rest.substring(comma + 1);
        comma = -1;
      }
      comma = rest.indexOf(',', comma + 1);
    }
    names.add(TablePattern.of(rest));
  }

  private static Optional<TablePattern> parsed(String text) {
    try {
      return Optional.of(TablePattern.of(text));
    } catch (CaptureException notOneName) {
      return Optional.empty();
    }
  }
}
