package io.sharedcapture.core.internal.cascade;

import io.sharedcapture.core.internal.statement.KeyChange;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Lineage;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The cascading foreign keys of some tables, and the definitions of their parents, at the event
 * being read. It follows DDL from the statements alone where it can, since the source describes
 * only the present.
 *
 * <p>A <em>watched</em> table is one whose cascades someone is to be told of. It has no entry if it
 * has no such keys. Tables that were created in this run have entries too, because a migration may
 * rename one into a watched table's place.
 */
public final class KeyGraph {
  private static final int MAX_SPARE_TABLES = 10_000;
  private static final String GENERATED = "_ibfk_";

  private final UnaryOperator<TableName> fold;
  private final Predicate<TableName> isWatched;
  private final Map<TableName, Lineage.Table> tables = new HashMap<>();

  /** The tables for which asking the source again would tell nothing new. */
  private final Set<TableName> asked = new HashSet<>();

  public KeyGraph(UnaryOperator<TableName> fold, Predicate<TableName> isWatched) {
    this.fold = fold;
    this.isWatched = isWatched;
  }

  public Lineage.@Nullable Table find(TableName name) {
    return tables.get(fold.apply(name));
  }

  public @Nullable TableSchema schemaOf(TableName name) {
    Lineage.Table table = find(name);
    return table == null ? null : table.schema();
  }

  /** Takes in what is known to hold at this event. */
  public void adopt(Lineage lineage) {
    lineage
        .tables()
        .forEach(
            table ->
                putFound(
                    table.schema() == null ? table.withSchema(schemaOf(table.name())) : table));
  }

  /** Forgets a definition that rows have contradicted. */
  public void distrust(TableName name) {
    tables.computeIfPresent(fold.apply(name), (same, table) -> table.withSchema(null));
  }

  /** Has {@link #settle} ask for all that is in doubt once more. */
  public void askAgain() {
    asked.clear();
  }

  public void apply(KeyChange change) {
    if (change instanceof KeyChange.Created created) {
      create(created);
    } else if (change instanceof KeyChange.Dropped dropped) {
      drop(dropped.table());
    } else if (change instanceof KeyChange.DatabaseDropped gone) {
      List.copyOf(tables.keySet())
          .forEach(name -> drop(new TableName(gone.database(), name.table())));
    } else if (change instanceof KeyChange.Renamed renamed) {
      rename(renamed.from(), renamed.to());
    } else if (change instanceof KeyChange.Altered altered) {
      alter(altered);
    } else if (change instanceof KeyChange.Unreadable unreadable) {
      replaceUnseen(unreadable.table());
    }
  }

  /**
   * Fills in what the watched tables need and statements did not tell, and returns the lineage of
   * each one that has any.
   *
   * @param lookUp says what the source knows of a table as it is at this event
   */
  public Map<TableName, Lineage> settle(Function<TableName, Lineage.Table> lookUp) {
    Map<TableName, Lineage> lineages = new HashMap<>();
    Set<TableName> needed = new HashSet<>();
    List<TableName> watched = tables.keySet().stream().filter(isWatched).toList();
    for (TableName name : watched) {
      complete(name, false, lookUp);
      ancestors(name, parent -> complete(parent, true, lookUp));
    }
    for (TableName name : watched) {
      Set<TableName> parents = ancestors(name, parent -> {});
      Lineage.Table own = Objects.requireNonNull(tables.get(name));
      List<Lineage.Table> members = new ArrayList<>(parents.stream().map(tables::get).toList());
      if (!parents.contains(name) && (!parents.isEmpty() || own.keys() == Lineage.Keys.UNKNOWN)) {
        members.add(own.withSchema(null));
      }
      if (!members.isEmpty()) {
        lineages.put(name, new Lineage(List.copyOf(members)));
        needed.add(name);
        needed.addAll(parents);
      }
    }
    if (tables.size() > needed.size() + MAX_SPARE_TABLES) {
      tables.keySet().retainAll(needed);
      asked.retainAll(needed);
    }
    return lineages;
  }

  /**
   * Returns the tables that can cascade into one. It visits each before it reads that one's keys.
   */
  private Set<TableName> ancestors(TableName name, Consumer<TableName> visit) {
    Set<TableName> found = new LinkedHashSet<>();
    Deque<TableName> open = new ArrayDeque<>(List.of(name));
    while (!open.isEmpty()) {
      for (ForeignKey key : Objects.requireNonNull(find(open.remove())).cascades()) {
        if (found.add(fold.apply(key.parent()))) {
          visit.accept(key.parent());
          open.add(key.parent());
        }
      }
    }
    return found;
  }

  private void complete(
      TableName name, boolean isParent, Function<TableName, Lineage.Table> lookUp) {
    Lineage.Table known = entry(name);
    if (known != null
        && (asked.contains(fold.apply(name))
            || (known.keys() == Lineage.Keys.EXACT
                && !hasUnnamedKey(known)
                && !(isParent && known.schema() == null)))) {
      return;
    }
    Lineage.Table found = lookUp.apply(known == null ? name : known.name());
    if (known != null) {
      boolean better = found.keys().compareTo(known.keys()) <= 0;
      Lineage.Table keys = better ? found : known.doubted(known.keys(), found.doubt());
      found = keys.withSchema(found.schema() != null ? found.schema() : known.schema());
    }
    putFound(found);
    asked.add(fold.apply(name));
  }

  /** Takes the source's word, which does not show that keys have lapsed. */
  private void putFound(Lineage.Table found) {
    Lineage.Table known = find(found.name());
    put(
        known != null && known.keys() == Lineage.Keys.LAPSED && !found.cascades().isEmpty()
            ? lapsed(found)
            : found);
  }

  /**
   * InnoDB forgets a key when one statement renames a column that it refers to and rebuilds the
   * parent.
   */
  private List<TableName> childrenThatLapse(Lineage.Table parent, KeyChange.Altered change) {
    if (change.rebuild() == KeyChange.Rebuild.NO) {
      return List.of();
    }
    TableSchema before = parent.schema();
    Predicate<String> isRenamed =
        column -> {
          String name = change.renamedColumns().get(column.toLowerCase(Locale.ROOT));
          return name != null
              && (before == null
                  || !before.columnNames().contains(name)
                  || !name.equalsIgnoreCase(column));
        };
    return tables.values().stream()
        .flatMap(child -> child.cascades().stream())
        .filter(
            key -> refersTo(parent.name(), key) && key.parentColumns().stream().anyMatch(isRenamed))
        .map(ForeignKey::table)
        .toList();
  }

  private static Lineage.Table lapsed(Lineage.Table child) {
    return child.doubted(
        Lineage.Keys.LAPSED,
        "MySQL may have stopped cascading into "
            + child.name()
            + ", since one ALTER renamed a column that it refers to and may have rebuilt that parent. To end this, run: ALTER TABLE "
            + child.name().quoted()
            + " FORCE;");
  }

  private void create(KeyChange.Created created) {
    TableName name = created.table();
    Lineage.Table known = entry(name);
    boolean mayBeAbsent =
        known != null
            && known.schema() == null
            && known.keys() == Lineage.Keys.EXACT
            && known.cascades().isEmpty();
    if (!created.onlyIfAbsent() || mayBeAbsent) {
      put(Lineage.Table.withoutKeys(name));
      apply(created.keys());
      Lineage.Table made = Objects.requireNonNull(find(name));
      if (created.onlyIfAbsent() && !made.cascades().isEmpty()) {
        put(
            made.doubted(
                Lineage.Keys.AT_MOST, "It is not known whether " + name + " was created anew."));
      }
    }
  }

  private void drop(TableName name) {
    if (find(name) != null) {
      put(Lineage.Table.withoutKeys(name));
      asked.add(fold.apply(name));
    }
  }

  private void rename(TableName from, TableName to) {
    Lineage.Table table = entry(from);
    tables.remove(fold.apply(from));
    asked.remove(fold.apply(from));
    if (table == null) {
      replaceUnseen(to);
    } else {
      TableSchema old = table.schema();
      put(
          new Lineage.Table(
              to,
              old == null
                  ? null
                  : new TableSchema(
                      to, old.columns(), old.key(), old.otherIndexes(), old.collation()),
              table.cascades().stream().map(key -> movedTo(to, key)).toList(),
              table.keys(),
              table.doubt()));
    }
    changeKeysTo(from, key -> referringTo(to, key.parentColumns(), key));
  }

  /** Notes that a table may be anything now. */
  private void replaceUnseen(TableName name) {
    if (entry(name) != null) {
      put(Lineage.Table.unknown(name, "The foreign keys of " + name + " are not known."));
    }
  }

  private void alter(KeyChange.Altered change) {
    Lineage.Table table = entry(change.table());
    if (table == null) {
      return;
    }
    List<TableName> lapsing = childrenThatLapse(table, change);
    List<ForeignKey> keys = new ArrayList<>(table.cascades());
    boolean certain = change.certain();

    for (String name : change.dropped()) {
      certain &= keys.removeIf(key -> key.name().equalsIgnoreCase(name)) || !hasUnnamedKey(table);
    }
    keys.replaceAll(key -> on(key.name(), key.table(), renamed(key.columns(), change), key));
    changeKeysTo(
        table.name(), key -> referringTo(key.parent(), renamed(key.parentColumns(), change), key));
    keys.replaceAll(
        key ->
            refersTo(table.name(), key)
                ? referringTo(key.parent(), renamed(key.parentColumns(), change), key)
                : key);
    keys.addAll(change.added());
    Lineage.Table after = table.withSchema(change.after()).withCascades(List.copyOf(keys));
    if (table.keys() == Lineage.Keys.LAPSED && change.rebuild() == KeyChange.Rebuild.FORCED) {
      // The server runs its keys again. The source is asked which those are.
      after =
          new Lineage.Table(after.name(), after.schema(), after.cascades(), Lineage.Keys.EXACT, "");
      certain = false;
    }
    put(
        certain
            ? after
            : after.doubted(
                Lineage.Keys.AT_MOST,
                "The foreign keys of " + table.name() + " are not known exactly."));
    lapsing.stream().map(this::find).filter(Objects::nonNull).forEach(child -> put(lapsed(child)));
  }

  /** Returns a table's entry, or the one that a watched table is taken to have. */
  private Lineage.@Nullable Table entry(TableName name) {
    Lineage.Table table = find(name);
    return table == null && isWatched.test(name) ? Lineage.Table.withoutKeys(name) : table;
  }

  private void put(Lineage.Table table) {
    tables.put(fold.apply(table.name()), table);
    asked.remove(fold.apply(table.name()));
  }

  private void changeKeysTo(TableName parent, UnaryOperator<ForeignKey> change) {
    tables.replaceAll(
        (name, table) ->
            table.cascades().stream().noneMatch(key -> refersTo(parent, key))
                ? table
                : table.withCascades(
                    table.cascades().stream()
                        .map(key -> refersTo(parent, key) ? change.apply(key) : key)
                        .toList()));
  }

  private boolean refersTo(TableName parent, ForeignKey key) {
    return fold.apply(key.parent()).equals(fold.apply(parent));
  }

  private static boolean hasUnnamedKey(Lineage.Table table) {
    return table.cascades().stream().anyMatch(key -> key.name().isEmpty());
  }

  private static List<String> renamed(List<String> columns, KeyChange.Altered change) {
    return columns.stream()
        .map(name -> change.renamedColumns().getOrDefault(name.toLowerCase(Locale.ROOT), name))
        .toList();
  }

  /** A name that looks like one that the server made up changes with the table's. */
  private static ForeignKey movedTo(TableName table, ForeignKey key) {
    String old = key.table().table();
    String name =
        key.name().startsWith(old + GENERATED)
            ? table.table() + key.name().substring(old.length())
            : key.name();
    return on(name, table, key.columns(), key);
  }

  private static ForeignKey on(String name, TableName table, List<String> columns, ForeignKey key) {
    return new ForeignKey(
        name, table, columns, key.parent(), key.parentColumns(), key.onDelete(), key.onUpdate());
  }

  private static ForeignKey referringTo(TableName parent, List<String> columns, ForeignKey key) {
    return new ForeignKey(
        key.name(), key.table(), key.columns(), parent, columns, key.onDelete(), key.onUpdate());
  }
}
