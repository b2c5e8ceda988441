package io.sharedcapture.core.internal.parking;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the binlog has done, between two places, to the definitions of some tables. */
final class Redefinitions {

  private final Map<TableName, BinlogPlace> last = new HashMap<>();
  private final Map<TableName, BinlogPlace> afterCreation = new HashMap<>();
  private final Set<TableName> justCreated = new HashSet<>();
  private final Set<String> written = new HashSet<>();
  private final Set<TableName> tables;

  Redefinitions(
      BinlogIndex index,
      BinlogIndex.Overview now,
      Set<TableName> tables,
      BinlogPlace from,
      BinlogPlace to) {
    this.tables = tables;
    for (int file = now.indexOf(from.file()); file <= now.indexOf(to.file()); file++) {
      index.list(
          now.files().get(file).file(),
          entry -> {
            if (entry.start().hasReached(to)) {
              return false;
            } else if (entry.start().hasReached(from)) {
              take(entry);
            }
            return true;
          });
    }
    justCreated.forEach(table -> afterCreation.put(table, to));
  }

  /** Returns where the last statement begins that may have redefined a table. */
  Optional<BinlogPlace> last(TableName table) {
    return Optional.ofNullable(last.get(table));
  }

  /** Returns the place after the table's {@code CREATE}, if no row came before and no DDL since. */
  Optional<BinlogPlace> afterCreation(TableName table) {
    return Optional.ofNullable(afterCreation.get(table));
  }

  private void take(BinlogIndex.Entry entry) {
    justCreated.forEach(table -> afterCreation.put(table, entry.start()));
    justCreated.clear();
    written.addAll(entry.written());
    BinlogIndex.Ddl ddl = entry.statement();
    if (ddl == null) {
      return;
    }
    for (TableName table : tables) {
      if (ddl.removals().stream().anyMatch(removal -> removal.redefines(table))) {
        afterCreation.remove(table);
        if (last.put(table, entry.start()) == null
            && ddl.creates()
            && !written.contains(table.database() + "." + table.table())) {
          justCreated.add(table);
        }
      }
    }
  }
}
