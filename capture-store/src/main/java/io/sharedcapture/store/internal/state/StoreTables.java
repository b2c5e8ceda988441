package io.sharedcapture.store.internal.state;

import io.sharedcapture.schema.TableName;
import java.util.regex.Pattern;

/** The tables that a store or a JDBC sink's ledger is made of, in whichever database they are. */
public final class StoreTables {
  private static final Pattern NAMES =
      Pattern.compile(
          "capture_(format|migration|reader|root|stream|frame|piece|staged|prepared|subscription|cursor|skip|pattern|match|hold|parked|fork|ledger)");

  private StoreTables() {}

  /** Storing or consuming a change writes these, so capturing one of them would never end. */
  public static boolean include(TableName table) {
    return NAMES.matcher(table.table()).matches();
  }
}
