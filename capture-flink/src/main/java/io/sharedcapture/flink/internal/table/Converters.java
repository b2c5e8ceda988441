package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.TableSchema;
import java.util.IdentityHashMap;

/**
 * The converters for the schemas that a subtask has met. Meeting one checks it against the
 * declaration.
 */
final class Converters {
  private static final int MOST = 4096;

  private final Declaration declared;
  private final IdentityHashMap<TableSchema, RowConverter> known = new IdentityHashMap<>();

  Converters(Declaration declared) {
    this.declared = declared;
  }

  RowConverter of(TableSchema schema) {
    if (known.size() > MOST) {
      known.clear();
    }
    return known.computeIfAbsent(schema, declared::converterFor);
  }

  /** Checks the schema that follows an event. */
  void check(TableEvent event) {
    of(event.schema());
    if (event instanceof TableEvent.Altered altered) {
      declared.check(altered);
    }
  }
}
