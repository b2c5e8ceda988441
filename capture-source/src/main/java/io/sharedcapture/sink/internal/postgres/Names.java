package io.sharedcapture.sink.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.Substitutes;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a source's tables and columns are called in PostgreSQL. */
public record Names(Substitutes substitutes) {
  private static final int LONGEST = 63;
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");
  static final String REMEDY = "map it with Substitutes.forName, or with --rename";

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  public static String quote(TableName table) {
    return quote(table.database()) + "." + quote(table.table());
  }

  /** Returns text as a constant, whatever {@code standard_conforming_strings} is. */
  public static String literal(String text) {
    return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }

  /** The server would cut such a name, and only send a notice. */
  static boolean isTooLong(String name) {
    return name.getBytes(UTF_8).length > LONGEST;
  }

  public String of(String inSource) {
    return substitutes.names().entrySet().stream()
        .filter(entry -> entry.getKey().equalsIgnoreCase(inSource))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(inSource);
  }

  /** Says why no column can be made for a source's, if none can. */
  Optional<String> fault(String column) {
    String name = of(column);
    if (isTooLong(name)) {
      return Optional.of("the name of column " + name + " has over 63 bytes: " + REMEDY);
    }
    return SYSTEM_COLUMNS.contains(name)
        ? Optional.of("column " + name + " has a name that PostgreSQL keeps for itself: " + REMEDY)
        : Optional.empty();
  }

  /** Returns the name of a column that is to be made, without quotes. */
  String ofNew(String column) throws UnholdableException {
    Optional<String> fault = fault(column);
    if (fault.isPresent()) {
      throw new UnholdableException(fault.get());
    }
    return of(column);
  }
}
