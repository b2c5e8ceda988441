package io.sharedcapture.values.internal.catalog;

import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableSchema;
import java.util.List;

/** What the server says about a table that was asked for. */
public sealed interface Definition {
  /**
   * The table can be captured.
   *
   * @param schema its definition, with the server's own spelling of the name
   * @param cascades its foreign keys that can change its rows, by name
   */
  record Found(TableSchema schema, List<ForeignKey> cascades) implements Definition {}

  /** The table is missing or cannot be captured. */
  record Refused(Problem problem) implements Definition {}
}
