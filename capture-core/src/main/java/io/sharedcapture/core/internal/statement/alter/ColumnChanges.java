package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.Capacity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Collects what an ALTER says about columns, and applies it as the server does: every action finds
 * its column by the old name, all at once. Then columns are added and moved in the statement's
 * order, with {@code AFTER} meaning a new name.
 */
final class ColumnChanges {
  /** Where a column goes. */
  record Place(boolean first, @Nullable String predecessor) {
    static final Place UNSTATED = new Place(false, null);
    static final Place FIRST = new Place(true, null);

    static Place after(String column) {
      return new Place(false, column);
    }
  }

  private record Defined(@Nullable String origin, ColumnDefinition definition, Place place) {}

  private record Slot(Column column, @Nullable String origin) {
    String name() {
      return column.name();
    }
  }

  private final TableSchema before;
  private final Set<String> claimed = new HashSet<>();
  private final Set<String> dropped = new HashSet<>();
  private final Map<String, Function<Column, Column.Builder>> adjusted = new HashMap<>();
  private final List<Defined> defined = new ArrayList<>();
  private final Set<String> unsure = new HashSet<>();

  ColumnChanges(TableSchema before) {
    this.before = before;
  }

  void add(ColumnDefinition definition, Place place) {
    defined.add(new Defined(null, definition, place));
  }

  void redefine(String name, ColumnDefinition definition, Place place) {
    defined.add(new Defined(claim(name), definition, place));
  }

  void adjust(String name, Function<Column, Column.Builder> change) {
    adjusted.put(claim(name), change);
  }

  void setDefault(String name, Literal literal) {
    adjust(name, old -> withDefault(old, literal).toBuilder());
  }

  /** Returns the resulting columns whose default or expression the server reports otherwise. */
  Set<String> unsure() {
    return unsure;
  }

  void drop(String name) {
    dropped.add(claim(name));
  }

  AlteredColumns apply(String tableCollation, @Nullable Collation conversion) {
    if (conversion != null && !(defined.isEmpty() && adjusted.isEmpty())) {
      throw new UnreadableException("it both converts the table and defines columns");
    }
    List<Slot> slots = new ArrayList<>();
    for (Column old : before.columns()) {
      if (!dropped.contains(old.name())) {
        Column column =
            conversion == null ? inPlace(old, tableCollation) : convert(old, conversion);
        slots.add(new Slot(column, old.name()));
      }
    }
    defined.forEach(change -> place(change, tableCollation, slots));
    Map<String, String> origins = new HashMap<>();
    for (Slot slot : slots) {
      if (slot.origin() != null) {
        origins.put(slot.name(), slot.origin());
      }
    }
    return new AlteredColumns(slots.stream().map(Slot::column).toList(), origins);
  }

  private Column inPlace(Column old, String tableCollation) {
    for (Defined change : defined) {
      if (old.name().equals(change.origin())) {
        return resolve(change.definition(), tableCollation);
      }
    }
    Function<Column, Column.Builder> change = adjusted.get(old.name());
    return change == null ? old : change.apply(old).build();
  }

  private Column resolve(ColumnDefinition definition, String tableCollation) {
    Column column = definition.resolve(tableCollation);
    if (column.isGenerated()) {
      unsure.add(column.name());
    }
    return withDefault(column, definition.initial());
  }

  private Column withDefault(Column column, Literal literal) {
    ColumnDefault value = null;
    try {
      value = Defaults.of(literal, column);
    } catch (UnreadableException onlyTheServerKnows) {
      unsure.add(column.name());
    }
    return column.toBuilder().defaultValue(value).build();
  }

  private void place(Defined change, String tableCollation, List<Slot> slots) {
    Place place = change.place();
    Slot slot = new Slot(resolve(change.definition(), tableCollation), change.origin());
    if (change.origin() != null) {
      if (place.equals(Place.UNSTATED)) {
        return;
      }
      slots.remove(slot);
    }
    if (place.predecessor() != null) {
      slots.add(Names.require(slots, Slot::name, place.predecessor()) + 1, slot);
    } else {
      slots.add(place.first() ? 0 : slots.size(), slot);
    }
  }

  /** A TEXT column gets the type that holds as many characters as before. */
  private static Column convert(Column old, Collation target) {
    if (!old.type().hasCharset()) {
      return old;
    }
    ColumnType type = old.type();
    if (type.isText() && Capacity.isLarge(type)) {
      long characters = Capacity.bytes(type) / Capacity.unitBytes(old);
      type = Capacity.textHolding(characters * target.charset().maxBytesPerCharacter());
    }
    Column column =
        Column.builder(old.name(), type)
            .length(old.length())
            .nullable(old.nullable())
            .collation(target.name())
            .labels(old.labels())
            .defaultValue(old.defaultValue())
            .generation(old.generation())
            .invisible(old.invisible())
            .build();
    ColumnDefault initial = old.defaultValue();
    if (!old.labels().stream().allMatch(Names::isAscii)
        || (initial != null
            && (initial.kind() != ColumnDefault.Kind.LITERAL || !Names.isAscii(initial.text())))) {
      throw new UnreadableException("it converts labels or a default beyond ASCII");
    }
    return DataType.requireAsDeclared(column);
  }

  private String claim(String name) {
    List<Column> columns = before.columns();
    String exact = columns.get(Names.require(columns, Column::name, name)).name();
    if (!claimed.add(exact)) {
      throw new UnreadableException("it changes one column twice");
    }
    return exact;
  }
}
