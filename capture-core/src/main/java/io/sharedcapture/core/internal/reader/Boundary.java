package io.sharedcapture.core.internal.reader;

import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Lineage;

/** The answer to a pending intent, with what the source's catalog said of its table. */
public sealed interface Boundary {
  long subscription();

  long operation();

  /** A subscription's start or reload, with the definition that was read under the table's lock. */
  record Start(
      long subscription, long operation, TableSchema schema, long estimatedRows, Lineage lineage)
      implements Boundary {}

  /** A subscription's stop, and whether the source is known to have no table of its name. */
  record Stop(long subscription, long operation, boolean tableGone) implements Boundary {}
}
