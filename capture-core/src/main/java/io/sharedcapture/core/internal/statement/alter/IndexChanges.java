package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.Index.Part;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.Capacity;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Collects what an ALTER says about indexes, and applies it as the server does. */
final class IndexChanges {
  enum Role {
    PRIMARY,
    UNIQUE,
    PLAIN,
    /** Made for a foreign key, unless another index serves it. */
    FOREIGN,
    /** Full-text or spatial: it takes a name, but no place in a schema. */
    UNDESCRIBED
  }

  /** An index to add. If the name is empty, the server makes one up. */
  record NewIndex(String name, Role role, List<Part> parts) {}

  /** Every row format can index this many bytes of a column. */
  private static final int SURE_PART_BYTES = 767;

  private final TableSchema before;
  private final AlterSettings session;
  private final List<Index> kept = new ArrayList<>();
  private final Map<Index, String> renamed = new HashMap<>();
  private final List<NewIndex> added = new ArrayList<>();
  private final Set<Index> inDoubt = new HashSet<>();

  /** Columns of which an index that is not unique may hold less than the statement says. */
  private final Set<String> shortened = new HashSet<>();

  IndexChanges(TableSchema before, AlterSettings session) {
    this.before = before;
    this.session = session;
    kept.add(before.key());
    kept.addAll(before.otherIndexes());
  }

  void add(NewIndex index) {
    added.add(index);
  }

  /** An unknown name belongs to an index that the schema does not describe. */
  void drop(String name) {
    int found = Names.find(kept, Index::name, name);
    if (found >= 0) {
      kept.remove(found);
    }
  }

  void dropConstraint(String name) {
    kept.removeIf(index -> index.unique() && index.name().equalsIgnoreCase(name));
  }

  void rename(String from, String to) {
    int found = Names.find(kept, Index::name, from);
    if (found >= 0) {
      renamed.put(kept.get(found), to);
    }
  }

  TableSchema apply(AlteredColumns draft, String collation) {
    List<Index> all = new ArrayList<>();
    Index oldKey = null;
    for (Index old : kept) {
      List<Part> parts = new ArrayList<>();
      old.parts().forEach(part -> carryOver(part, draft, parts));
      if (!parts.isEmpty()) {
        Index index = new Index(renamed.getOrDefault(old, old.name()), old.unique(), parts);
        all.add(index);
        oldKey = old.equals(before.key()) ? index : oldKey;
      }
    }
    addNew(draft.columns(), all);
    all.stream()
        .filter(index -> !index.unique() && !Collections.disjoint(index.columnNames(), shortened))
        .forEach(inDoubt::add);
    List<String> primary =
        all.stream().filter(Index::isPrimary).flatMap(i -> i.columnNames().stream()).toList();
    List<Column> columns =
        draft.columns().stream()
            .map(c -> primary.contains(c.name()) ? c.toBuilder().nullable(false).build() : c)
            .toList();
    all.sort(Comparator.comparing(Index::name));
    Index key = KeyChoice.among(all, columns, oldKey);
    all.remove(key);
    return new TableSchema(before.name(), columns, key, all, collation);
  }

  /** Returns the resulting indexes that the server may have dropped, or named otherwise. */
  Set<Index> inDoubt() {
    return inDoubt;
  }

  private void carryOver(Part part, AlteredColumns draft, List<Part> parts) {
    for (Column column : draft.columns()) {
      if (part.column().equals(draft.origins().get(column.name()))) {
        boolean same = Schemas.haveSameEncoding(column, before.column(part.column()));
        parts.add(
            same
                ? new Part(column.name(), part.prefixLength(), part.descending())
                : fit(part, column));
        return;
      }
    }
    if (Names.find(draft.columns(), Column::name, part.column()) >= 0) {
      throw new UnreadableException("it drops an indexed column and reuses its name");
    }
  }

  private void addNew(List<Column> columns, List<Index> all) {
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    taken.add(Index.PRIMARY);
    all.forEach(index -> taken.add(index.name()));
    List<NewIndex> resolved = added.stream().map(index -> resolve(index, columns)).toList();
    for (NewIndex index : resolved) {
      if (index.role() == Role.FOREIGN && isServed(index, all, resolved)) {
        continue;
      }
      String name = index.role() == Role.PRIMARY ? Index.PRIMARY : nameFor(index, taken);
      taken.add(name);
      // The name can only be in use by a foreign key's index that the server dropped by itself.
      all.removeIf(other -> other.name().equalsIgnoreCase(name));
      if (index.role() != Role.UNDESCRIBED) {
        boolean unique = index.role() == Role.PRIMARY || index.role() == Role.UNIQUE;
        Index made = new Index(name, unique, index.parts());
        all.add(made);
        if (index.name().isEmpty()) {
          inDoubt.add(made);
        }
      }
    }
    all.stream().filter(index -> mayGiveWay(index, all, resolved)).forEach(inDoubt::add);
  }

  /** Nothing shows that an index was made for a foreign key. If so, any that covers it ends it. */
  private static boolean mayGiveWay(Index index, List<Index> all, List<NewIndex> added) {
    Stream<List<Part>> rivals =
        Stream.concat(
            all.stream().filter(other -> !other.equals(index)).map(Index::parts),
            added.stream().filter(other -> other.role() == Role.FOREIGN).map(NewIndex::parts));
    return !index.unique()
        && rivals
            .map(parts -> parts.stream().map(Part::column).toList())
            .anyMatch(columns -> begins(columns, index.columnNames()));
  }

  private NewIndex resolve(NewIndex index, List<Column> columns) {
    Role role = index.role();
    List<Part> parts = new ArrayList<>();
    for (Part part : index.parts()) {
      Column column = columns.get(Names.require(columns, Column::name, part.column()));
      if (column.type() == ColumnType.GEOMETRY) {
        role = Role.UNDESCRIBED;
      }
      parts.add(role == Role.UNDESCRIBED ? new Part(column.name(), 0, false) : fit(part, column));
    }
    return new NewIndex(index.name(), role, parts);
  }

  /** A prefix that spans the whole column is no prefix. */
  private Part fit(Part part, Column column) {
    if (!column.type().isText() && !column.type().isBinary()) {
      return new Part(column.name(), 0, part.descending());
    }
    boolean whole = column.length() > 0 && part.prefixLength() >= column.length();
    int prefix = whole ? 0 : part.prefixLength();
    long bytes = (long) (prefix > 0 ? prefix : column.length()) * Capacity.unitBytes(column);
    if ((bytes > SURE_PART_BYTES && !session.mode().strict())
        || (Capacity.isLarge(column.type()) && bytes >= Capacity.bytes(column.type()))) {
      shortened.add(column.name());
    }
    return new Part(column.name(), prefix, part.descending());
  }

  private static boolean isServed(NewIndex foreign, List<Index> existing, List<NewIndex> added) {
    return Stream.concat(
            existing.stream().map(Index::parts),
            added.stream()
                .filter(other -> other.role() != Role.UNDESCRIBED && other.role() != Role.FOREIGN)
                .map(NewIndex::parts))
        .anyMatch(parts -> begins(parts, foreign.parts()));
  }

  private static <T> boolean begins(List<T> parts, List<T> start) {
    return parts.size() >= start.size() && parts.subList(0, start.size()).equals(start);
  }

  private static String nameFor(NewIndex index, Set<String> taken) {
    if (!index.name().isEmpty()) {
      return index.name();
    }
    String column = index.parts().get(0).column();
    String name = column;
    for (int suffix = 2; taken.contains(name); suffix++) {
      name = column.substring(0, Math.min(column.length(), 61)) + "_" + suffix;
    }
    return name;
  }
}
