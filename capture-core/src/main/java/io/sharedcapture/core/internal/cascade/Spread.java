package io.sharedcapture.core.internal.cascade;

import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.catalog.Lineage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The keys that one change of a parent's row can set off, among those of one table's lineage. */
final class Spread {
  /**
   * What happens to rows of a table.
   *
   * @param written the columns that change, in lower case; null if the rows are deleted
   */
  record Write(TableName table, @Nullable Set<String> written) {}

  /** A key that one write sets off, and the write that it makes. */
  record Hop(Write cause, ForeignKey key, Write result, boolean first) {
    ForeignKey.Action action() {
      return cause.written() == null ? key.onDelete() : key.onUpdate();
    }
  }

  private final Lineage lineage;
  private final UnaryOperator<TableName> fold;
  private final Trigger trigger;
  private final List<Hop> hops = new ArrayList<>();

  Spread(Lineage lineage, UnaryOperator<TableName> fold, Trigger trigger) {
    this.lineage = lineage;
    this.fold = fold;
    this.trigger = trigger;
    follow(new Write(fold.apply(trigger.table()), trigger.changed()), true);
    Set<Write> followed = new HashSet<>();
    for (int next = 0; next < hops.size(); next++) {
      if (followed.add(hops.get(next).result())) {
        follow(hops.get(next).result(), false);
      }
    }
  }

  /** Returns the hops that lie on a way into a table. */
  List<Hop> toward(TableName table) {
    Set<Hop> way = new HashSet<>();
    Set<Write> useful = new HashSet<>();
    for (int before = -1; way.size() > before; ) {
      before = way.size();
      for (Hop hop : hops) {
        if (hop.result().table().equals(fold.apply(table)) || useful.contains(hop.result())) {
          way.add(hop);
          if (!hop.first()) {
            useful.add(hop.cause());
          }
        }
      }
    }
    return hops.stream().filter(way::contains).toList();
  }

  /**
   * Says whether it matters if a hop comes before or after another, which sets its columns NULL.
   */
  boolean dependsOnOrder(Hop hop) {
    return hops.stream().anyMatch(other -> hides(other, hop) || hides(hop, other));
  }

  private static boolean hides(Hop nulling, Hop other) {
    TableName table = nulling.result().table();
    Set<String> nulled = lower(nulling.key().columns());
    return nulling.action() == ForeignKey.Action.SET_NULL
        && !other.key().equals(nulling.key())
        && ((other.result().table().equals(table)
                && !Collections.disjoint(nulled, lower(other.key().columns())))
            || (other.cause().equals(new Write(table, null))
                && !Collections.disjoint(nulled, lower(other.key().parentColumns()))));
  }

  private void follow(Write cause, boolean first) {
    for (Lineage.Table child : lineage.tables()) {
      for (ForeignKey key : child.cascades()) {
        if (fold.apply(key.parent()).equals(cause.table())
            && !(first && !Collections.disjoint(trigger.nulls(), lower(key.parentColumns())))) {
          result(cause, child, key)
              .ifPresent(result -> hops.add(new Hop(cause, key, result, first)));
        }
      }
    }
  }

  private Optional<Write> result(Write cause, Lineage.Table child, ForeignKey key) {
    TableName table = fold.apply(child.name());
    Set<String> changed = cause.written();
    ForeignKey.Action action = changed == null ? key.onDelete() : key.onUpdate();
    if (action == ForeignKey.Action.NONE) {
      return Optional.empty();
    } else if (changed == null) {
      return Optional.of(
          new Write(table, action == ForeignKey.Action.CASCADE ? null : lower(key.columns())));
    }
    // InnoDB refuses an update that would come back to a table which it has updated.
    if (table.equals(cause.table())
        || (trigger.changed() != null && table.equals(fold.apply(trigger.table())))) {
      return Optional.empty();
    } else if (changed.isEmpty() || !isReadable(key)) {
      return Optional.of(new Write(table, Set.of()));
    }
    Set<String> written =
        lower(
            IntStream.range(0, key.columns().size())
                .filter(i -> changed.contains(key.parentColumns().get(i).toLowerCase(Locale.ROOT)))
                .mapToObj(key.columns()::get)
                .toList());
    return written.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Write(table, action == ForeignKey.Action.CASCADE ? written : lower(key.columns())));
  }

  /** Says whether the key's columns are known, and its parent has them. */
  private boolean isReadable(ForeignKey key) {
    return !key.columns().isEmpty()
        && key.columns().size() == key.parentColumns().size()
        && lineage.tables().stream()
            .filter(table -> fold.apply(table.name()).equals(fold.apply(key.parent())))
            .map(Lineage.Table::schema)
            .allMatch(
                parent ->
                    parent == null
                        || key.parentColumns().stream()
                            .allMatch(name -> parent.indexOf(name) >= 0));
  }

  static Set<String> lower(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }
}
