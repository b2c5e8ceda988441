package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats a cascade on the copies, in the transaction that has the parent's change. It goes down a
 * chain by the rows that it finds in each link's copy. Only a copy whose subscription has the same
 * event counts, since any other is at another place in the log. What it cannot reach is reloaded.
 */
public final class CascadeWriter {
  private static final Logger LOG = LoggerFactory.getLogger(CascadeWriter.class);
  private static final int PAGE_ROWS = 1000;

  /**
   * What a key does to the rows that have one of these lists of values.
   *
   * @param set the new values by column; null if the rows are deleted
   */
  private record Task(
      ForeignKey key, List<List<String>> where, @Nullable Map<String, String> set) {}

  private record Copy(TableEvent.Cascaded event, Feed feed, Shape shape, RowFinder finder) {}

  private final Target target;
  private final List<TableEvent.Cascaded> events;
  private final Map<TableName, Copy> copies = new HashMap<>();
  private final Set<ForeignKey> onward = new LinkedHashSet<>();

  private final Deque<Task> tasks = new ArrayDeque<>();

  public CascadeWriter(Target target, List<TableEvent.Cascaded> events) {
    this.target = target;
    this.events = events;
  }

  public void write() throws SQLException {
    // Each key's steps are in the order of the parent's rows, one for each.
    Map<ForeignKey, List<TableEvent.Cascaded.Match>> steps = new LinkedHashMap<>();
    for (TableEvent.Cascaded event : events) {
      TableWriter writer = Feed.writer(target, event.subscription(), event.schema());
      if (event.doubt().isPresent()) {
        refresh(event, false, event.doubt().get());
      } else {
        copies.put(
            event.schema().name(),
            new Copy(
                event,
                writer.feed(),
                writer.shape(),
                writer.feed().table().finder(event.schema())));
        onward.addAll(event.onward());
        steps.putAll(
            event.firstSteps().stream()
                .collect(
                    Collectors.groupingBy(
                        TableEvent.Cascaded.Match::key, LinkedHashMap::new, Collectors.toList())));
      }
    }
    List<Task> first = List.of();
    try {
      first = firstTasks(steps);
    } catch (SQLDataException unholdable) {
      events.forEach(event -> refresh(event, false, "The target cannot hold a value of its key."));
    }
    for (Task task : first) {
      for (tasks.push(task); !tasks.isEmpty(); ) {
        run(tasks.pop());
      }
    }
  }

  /** New values can be another row's old ones, so those go row by row, and the others in bulk. */
  private List<Task> firstTasks(Map<ForeignKey, List<TableEvent.Cascaded.Match>> steps)
      throws SQLException {
    List<Task> first = new ArrayList<>();
    Map<ForeignKey, Task> bulk = new HashMap<>();
    int parentRows = steps.values().stream().mapToInt(List::size).max().orElse(0);
    for (int row = 0; row < parentRows; row++) {
      for (List<TableEvent.Cascaded.Match> matches : steps.values()) {
        TableEvent.Cascaded.Match match = matches.get(row);
        Copy copy = copies.get(match.key().table());
        Row set = match.set();
        Task task =
            new Task(
                match.key(),
                new ArrayList<>(List.of(List.copyOf(literals(copy, match.where()).values()))),
                set == null ? null : literals(copy, set));
        Task open = bulk.get(match.key());
        if (open != null
            && open.where().size() < PAGE_ROWS
            && Objects.equals(open.set(), task.set())) {
          open.where().addAll(task.where());
        } else {
          first.add(task);
          if (set == null || set.toMap().values().stream().allMatch(Objects::isNull)) {
            bulk.put(match.key(), task);
          } else {
            bulk.clear();
          }
        }
      }
    }
    return first;
  }

  private void run(Task task) throws SQLException {
    Copy copy = copies.get(task.key().table());
    if (copy == null) {
      giveUpBelow(
          task.key().table(),
          task.set() == null,
          "It goes through "
              + task.key().table()
              + ", which this consumer does not copy in step with it. To avoid such loads, copy that table too, with the columns of its keys.");
      return;
    }
    try {
      target
          .dialect()
          .recoverably(target, () -> copy.finder().unchecked(target, () -> apply(copy, task)));
    } catch (SQLException e) {
      Route route = copy.feed().route();
      target.throwUnlessLasting(route, e);
      if (target.dialect().classify(e) != Dialect.Trouble.DUPLICATE || !copy.event().duringLoad()) {
        throw route.unfit(
            "refuses the cascade of version "
                + copy.event().version()
                + ": "
                + target.dialect().describe(e),
            "Mend that and resume the subscription, or reload it.");
      }
      giveUp(copy, false, "A row that its load has yet to replace is in the way.");
    }
  }

  private void apply(Copy copy, Task task) throws SQLException {
    TableSchema schema = copy.event().schema();
    Map<String, String> set = task.set();
    if (!copy.shape().keeps(task.key().columns()) || (set != null && copy.shape().filters())) {
      giveUp(
          copy,
          set == null,
          "The copy has a predicate, or other values in " + task.key().columns() + ".");
      return;
    }
    String scope = " AND " + target.scope(copy.feed().route(), copy.feed().table());
    String condition =
        copy.finder()
            .condition(target, task.key().columns(), task.where())
            .map(found -> "(" + found + ")" + scope)
            .orElse(null);
    if (condition == null) {
      giveUp(
          copy,
          set == null,
          "The target cannot compare the text of " + task.key().columns() + " as the source does.");
      return;
    }
    List<ForeignKey> next =
        onward.stream()
            .filter(key -> key.parent().equals(schema.name()) && isSetOff(key, set))
            .toList();
    List<String> columns =
        Stream.concat(
                schema.key().columnNames().stream(),
                next.stream().flatMap(key -> key.parentColumns().stream()))
            .distinct()
            .toList();
    if (!next.isEmpty()
        && (copy.feed().replacing()
            || Completeness.of(target, copy.event()).rows() != Completeness.Rows.ALL)) {
      giveUpBelow(
          schema.name(),
          set == null,
          "It goes through " + schema.name() + ", which is not wholly loaded.");
    } else if (!next.isEmpty() && (copy.shape().filters() || !copy.shape().keeps(columns))) {
      giveUpBelow(
          schema.name(),
          set == null,
          "The copy of "
              + schema.name()
              + " leaves out rows or values that a foreign key refers to.");
    } else if (!next.isEmpty()) {
      List<List<String>> rows = copy.finder().read(target, columns, condition, PAGE_ROWS);
      if (rows.isEmpty()) {
        return;
      } else if (rows.size() == PAGE_ROWS) {
        int keyParts = schema.key().parts().size();
        List<List<String>> keys = rows.stream().map(row -> row.subList(0, keyParts)).toList();
        String page = "(" + copy.finder().byKeys(keys) + ")" + scope;
        change(copy, page, set);
        if (set != null
            && !copy.finder()
                .read(target, columns, "(" + condition + ") AND (" + page + ")", 1)
                .isEmpty()) {
          // The new values equal the old, so no page can be told from the next.
          change(copy, condition, set);
          giveUpBelow(
              schema.name(),
              false,
              "It changes only the letter case of very many rows of " + schema.name() + ".");
          return;
        }
        tasks.push(task);
      } else {
        change(copy, condition, set);
      }
      next.forEach(key -> passOn(key, columns, rows, set));
      return;
    }
    change(copy, condition, set);
  }

  private void change(Copy copy, String condition, @Nullable Map<String, String> set)
      throws SQLException {
    TargetTable table = copy.feed().table();
    String name = target.quoted(table.name());
    if (set == null) {
      target.update("DELETE FROM " + name + " WHERE " + condition);
      return;
    }
    List<String> assignments = new ArrayList<>(copy.finder().keepAllBut(set.keySet()));
    set.forEach((column, value) -> assignments.add(table.column(column) + "=" + value));
    target.update(
        "UPDATE " + name + " SET " + String.join(",", assignments) + " WHERE " + condition);
  }

  /** Queues what a key does once its parent's rows, which had these values, are deleted or set. */
  private void passOn(
      ForeignKey key,
      List<String> columns,
      List<List<String>> rows,
      @Nullable Map<String, String> set) {
    Map<Set<String>, Set<List<String>>> byChange = new LinkedHashMap<>();
    for (List<String> row : rows) {
      List<String> old =
          key.parentColumns().stream().map(name -> row.get(columns.indexOf(name))).toList();
      Set<String> changed =
          key.parentColumns().stream()
              .filter(
                  name ->
                      set == null
                          || (set.containsKey(name)
                              && !row.get(columns.indexOf(name)).equals(set.get(name))))
              .collect(Collectors.toSet());
      if (!old.contains(RowFinder.NULL) && !changed.isEmpty()) {
        byChange.computeIfAbsent(changed, same -> new LinkedHashSet<>()).add(old);
      }
    }
    byChange.forEach(
        (changed, where) ->
            tasks.push(new Task(key, List.copyOf(where), passed(key, changed, set))));
  }

  private static @Nullable Map<String, String> passed(
      ForeignKey key, Set<String> changed, @Nullable Map<String, String> set) {
    boolean nulls = (set == null ? key.onDelete() : key.onUpdate()) == ForeignKey.Action.SET_NULL;
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < key.columns().size(); i++) {
      String referred = key.parentColumns().get(i);
      if (nulls) {
        values.put(key.columns().get(i), RowFinder.NULL);
      } else if (set != null && changed.contains(referred)) {
        values.put(key.columns().get(i), set.get(referred));
      }
    }
    return values.isEmpty() ? null : values;
  }

  private static boolean isSetOff(ForeignKey key, @Nullable Map<String, String> set) {
    return set == null
        ? key.onDelete() != ForeignKey.Action.NONE
        : key.onUpdate() != ForeignKey.Action.NONE
            && !key.table().equals(key.parent())
            && !Collections.disjoint(key.parentColumns(), set.keySet());
  }

  private void giveUp(Copy copy, boolean deletes, String why) {
    refresh(copy.event(), deletes, why);
    giveUpBelow(copy.event().schema().name(), deletes, why);
  }

  /** Reloads the tables that a change to one table's rows can have reached. */
  private void giveUpBelow(TableName link, boolean deletes, String why) {
    for (TableEvent.Cascaded event : events) {
      if (event.onward().stream().anyMatch(key -> key.parent().equals(link))) {
        refresh(event, deletes && !passesOnNulls(event.onward()), why);
      }
    }
  }

  /**
   * Says whether a key refers to a column that another sets NULL, so that its old value misleads.
   */
  private static boolean passesOnNulls(List<ForeignKey> keys) {
    return keys.stream()
        .filter(key -> key.onDelete() == ForeignKey.Action.SET_NULL)
        .anyMatch(
            key ->
                keys.stream()
                    .anyMatch(
                        other ->
                            other.parent().equals(key.table())
                                && !Collections.disjoint(other.parentColumns(), key.columns())));
  }

  private void refresh(TableEvent.Cascaded event, boolean onlyDeletes, String why) {
    Completeness before = Completeness.of(target, event);
    if (!before.missed()) {
      LOG.warn(
          "The copy of {} cannot follow a cascade from {}, and needs a load. {}",
          event.schema().name(),
          event.parent(),
          why);
    }
    target.context().remember(event.subscription(), before.missing(onlyDeletes));
    target.context().refresh(event.subscription());
  }

  /** Returns a row's values by column, or none if its table is not copied. */
  private static Map<String, String> literals(@Nullable Copy copy, Row row) throws SQLException {
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; copy != null && i < row.schema().columns().size(); i++) {
      values.put(row.schema().columns().get(i).name(), copy.finder().literal(row, i));
    }
    return values;
  }
}
