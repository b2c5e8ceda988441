package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.alter.Alteration;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.List;

/**
 * Holds the indexes that a statement should have left against those that the source has. A
 * statement's text does not settle them: the server makes up names, and silently drops an index
 * that it had made for a foreign key.
 *
 * <p>The source shows only the present, so its indexes are taken after the table's last statement
 * in the binlog. Before that, an index in doubt is left out unless the source still has it. One too
 * few harms nobody, while one too many can refuse a row or a column's new type.
 *
 * @param place where the statement begins
 */
record IndexCheck(SourceCatalog catalog, BinlogPlace place) {

  Alteration correct(Alteration alteration) {
    TableSchema expected = alteration.after();
    SourceCatalog.Present present = catalog.definition(expected.name()).orElse(null);
    List<Index> found = present == null ? List.of() : present.schema().otherIndexes();
    if (present != null
        && present.settled()
        && Schemas.haveSameRows(present.schema(), expected)
        && !(found.equals(expected.otherIndexes()) && present.schema().key().equals(expected.key()))
        && !catalog.changesAfter(expected.name(), place)) {
      return alteration.withIndexes(present.schema().key(), found);
    }
    return alteration.withIndexes(
        expected.key(),
        expected.otherIndexes().stream()
            .filter(index -> !alteration.inDoubt().contains(index) || found.contains(index))
            .toList());
  }
}
