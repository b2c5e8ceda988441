package io.sharedcapture.core.internal.statement;

import io.sharedcapture.schema.TableName;
import java.util.Locale;

/** Folds names as a server with {@code lower_case_table_names} does. */
final class NameCase {
  private NameCase() {}

  /** Only in ASCII is folding sure to agree with the server's. */
  static boolean isAscii(String name) {
    return name.chars().allMatch(c -> c < 0x80);
  }

  static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  static TableName lower(TableName name) {
    return new TableName(lower(name.database()), lower(name.table()));
  }
}
