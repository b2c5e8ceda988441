package io.sharedcapture.core.internal.reader;

import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.ArrayList;
import java.util.List;

/** A table that is being captured, as it is at the event being read, and its live streams. */
final class SealedTable {
  /** Whether its rows can be read. If not, its schema is the last one that it had. */
  enum State {
    KNOWN,
    DROPPED,
    UNKNOWN,
    /** It is unknown, and the loss of its changes has been recorded. */
    LOSING
  }

  final List<Stream> streams = new ArrayList<>(1);
  State state = State.KNOWN;

  /** The tables that may be renamed into its place, the oldest first. */
  List<TableSchema> shadows = List.of();

  private RowLayout layout;

  SealedTable(TableSchema schema) {
    layout = RowLayout.of(schema);
  }

  boolean isKnown() {
    return state == State.KNOWN;
  }

  TableSchema schema() {
    return layout.schema();
  }

  RowLayout layout() {
    return layout;
  }

  void reseal(TableSchema schema) {
    layout = RowLayout.of(schema);
  }
}
