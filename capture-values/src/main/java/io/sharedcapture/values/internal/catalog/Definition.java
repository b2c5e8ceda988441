package io.sharedcapture.values.internal.catalog;

import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableSchema;

/** What the server says about a table that was asked for. */
public sealed interface Definition {
  /**
   * The table can be captured.
   *
   * @param schema its definition, with the server's own spelling of the name
   * @param cascadedInto whether a foreign key's CASCADE or SET NULL can change its rows
   */
  record Found(TableSchema schema, boolean cascadedInto) implements Definition {}

  /** The table is missing or cannot be captured. */
  record Refused(Problem problem) implements Definition {}
}
