package io.sharedcapture.core.internal.statement;

import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;

/**
 * The outcome of asking whether a table's present definition was its definition at an earlier
 * place.
 */
public sealed interface Proof {
  /** It was, since the binlog has no DDL on the table from there on. */
  record Proven(TableSchema schema) implements Proof {}

  /** DDL lies between, or may. Asking for a place that has reached this one gets past it. */
  record NotBefore(BinlogPlace place) implements Proof {}

  /** The table is gone, or cannot be read or captured. */
  record Refused(Problem problem) implements Proof {}
}
