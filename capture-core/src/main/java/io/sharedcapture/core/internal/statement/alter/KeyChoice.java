package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the key that reading the table's definition would find. Without a primary key that is the
 * index by which InnoDB orders rows, and a schema does not always show which one that will be.
 */
final class KeyChoice {
  private KeyChoice() {}

  /** Takes the old key as it is after the statement, or null if it is gone. */
  static Index among(List<Index> indexes, List<Column> columns, @Nullable Index oldKey) {
    List<String> required = columns.stream().filter(c -> !c.nullable()).map(Column::name).toList();
    List<Index> usable =
        indexes.stream().filter(i -> i.unique() && required.containsAll(i.columnNames())).toList();
    if (usable.isEmpty()) {
      return Index.NO_KEY;
    }
    for (Index index : usable) {
      if (index.isPrimary()) {
        return index;
      }
    }
    for (Index index : usable) {
      boolean orders = canOrderRows(index, columns);
      boolean certain =
          usable.size() == 1
              ? orders || index.equals(oldKey)
              : orders && index.equals(oldKey) && hasColumnsOfItsOwn(index, usable);
      if (certain) {
        return index;
      }
    }
    throw new UnreadableException("it leaves no primary key, nor one unique index to stand for it");
  }

  private static boolean canOrderRows(Index index, List<Column> columns) {
    return index.parts().stream().allMatch(part -> part.prefixLength() == 0)
        && columns.stream()
            .noneMatch(c -> c.isGenerated() && index.columnNames().contains(c.name()));
  }

  private static boolean hasColumnsOfItsOwn(Index index, List<Index> usable) {
    Set<String> names = Set.copyOf(index.columnNames());
    return usable.stream().filter(other -> names.equals(Set.copyOf(other.columnNames()))).count()
        == 1;
  }
}
