package io.sharedcapture.core.internal.reader;

import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.ArrayList;
import java.util.List;

/** A table that is being captured, as it is at the event being read, and its live streams. */
final class SealedTable {
  final List<Stream> streams = new ArrayList<>(1);
  private RowLayout layout;

  SealedTable(TableSchema schema) {
    layout = RowLayout.of(schema);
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
