package io.sharedcapture.store;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.state.StoreTables;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The tables that tools keep for themselves, and that nobody means by a wildcard. */
final class WorkingTables {
  private static final TableName CONTROL_TABLE = new TableName("shared_capture", "markers");
  private static final Pattern OF_THE_TABLE_SINK =
      Pattern.compile("capture_(tables|[a-z]+_\\p{XDigit}{24})");
  private static final Pattern OF_GH_OST = Pattern.compile("_.+_gh[ock]");

  /**
   * An application may use such names too, so they count only beside the table that they shadow.
   */
  private static final Pattern SHADOW = Pattern.compile("(_+)(.+?)(_\\d{14})?_(del|new|old)");

  private WorkingTables() {}

  /** Decides for one table, given the names of others in its database. */
  static boolean include(TableName table, Set<String> neighbours) {
    Matcher shadow = SHADOW.matcher(table.table());
    return StoreTables.include(table)
        || table.equals(CONTROL_TABLE)
        || OF_THE_TABLE_SINK.matcher(table.table()).matches()
        || OF_GH_OST.matcher(table.table()).matches()
        || (shadow.matches()
            && IntStream.range(0, shadow.group(1).length())
                .anyMatch(own -> neighbours.contains("_".repeat(own) + shadow.group(2))));
  }
}
