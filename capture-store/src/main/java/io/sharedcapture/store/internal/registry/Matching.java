package io.sharedcapture.store.internal.registry;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.PatternRow.Match;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Operation;
import io.sharedcapture.store.internal.state.Registration.Phase;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Brings a pattern's subscriptions in line with a listing of the source. The listing alone decides,
 * so doing it again is harmless, and one that was missed is made up for by the next.
 */
public final class Matching {
  /**
   * What the source had.
   *
   * @param pattern the pattern as it was before the listing
   * @param databases those that were listed
   * @param retries the databases whose refused tables are tried again
   * @param longGone whether a table has been missing for longer than it is when it is replaced
   */
  public record Found(
      PatternRow pattern,
      Predicate<String> databases,
      List<TableName> tables,
      Predicate<String> retries,
      Predicate<TableName> longGone) {}

  private final Tables tables;
  private final PatternRow pattern;
  private final Found found;
  private final PatternEdit edit;
  private final Set<TableName> unsettled = new HashSet<>();
  private @Nullable Problem clash;

  private Matching(Tables tables, PatternRow pattern, Found found) {
    this.tables = tables;
    this.pattern = pattern;
    this.found = found;
    this.edit = new PatternEdit(tables, pattern);
  }

  /** Applies a listing, and returns the tables that wait for the reader or for a consumer. */
  static Set<TableName> apply(Storage store, Found found) {
    Optional<Matching> trial = store.snapshot(tables -> plan(tables, found));
    if (trial.filter(Matching::changesAnything).isPresent()) {
      trial =
          store.transaction(
              tables -> {
                Root root = tables.root().lock();
                Optional<Matching> real = plan(tables, found);
                real.ifPresent(matching -> matching.edit.save(root, matching.result()));
                return real;
              });
      store.signals().registryChanged();
    }
    return trial.map(matching -> matching.unsettled).orElse(Set.of());
  }

  private static Optional<Matching> plan(Tables tables, Found found) {
    return tables
        .patterns()
        .find(found.pattern().id())
        .filter(now -> now.isLive() && now.request().equals(found.pattern().request()))
        .map(now -> new Matching(tables, now, found).plan());
  }

  private Matching plan() {
    Map<TableName, Match> known = new HashMap<>();
    tables.patterns().matches(pattern.id()).stream()
        .filter(match -> found.databases().test(match.table().database()))
        .forEach(match -> known.put(match.table(), match));
    Map<String, Registration> newest =
        new HashMap<>(
            tables
                .subscriptions()
                .newest(found.tables().stream().map(table -> pattern.prefix() + table).toList()));
    for (TableName table : found.tables()) {
      newest.compute(
          pattern.prefix() + table, (name, row) -> take(table, known.remove(table), row));
    }
    leave(known);
    return this;
  }

  /**
   * Decides for a table that is there, and returns the newest subscription of its name after that.
   */
  private @Nullable Registration take(
      TableName table, @Nullable Match match, @Nullable Registration row) {
    boolean own = match != null && row != null && match.subscription() == row.id();
    if (row == null) {
      return wasRemoved(match) ? null : start(table, null);
    } else if (row.phase() == Phase.REFUSED
        && !Intents.isRefusedItsStart(row)
        && found.retries().test(table.database())) {
      return start(table, row);
    } else if (row.phase() == Phase.REFUSED
        || (row.isLive() && row.operation().kind() != Operation.Kind.STOP)) {
      if (!row.request().table().equals(table)
          || !Intents.haveSameColumns(row.request(), pattern.request())) {
        clash =
            new Problem(
                Reason.SUBSCRIPTION_CONFLICT,
                "Table "
                    + table
                    + " is left out, because the name "
                    + row.name()
                    + " is taken by a different request.",
                "Unsubscribe that one, or exclude the table.");
      } else if (pattern.isListeners() && row.phase() == Phase.SUSPENDED) {
        return start(table, row);
      } else if (!own || !Objects.requireNonNull(match).present()) {
        edit.adopt(row);
      }
    } else if (!wasRemoved(match)) {
      // One name has one place in a target, and an operator's order reaches only its newest bearer.
      if (!row.isLive() && (!own || !row.hasStarted() || isDrained(row))) {
        return start(table, row);
      }
      unsettled.add(table);
    }
    return row;
  }

  private boolean wasRemoved(@Nullable Match match) {
    return match != null && match.present() && !pattern.isListeners();
  }

  private boolean isDrained(Registration row) {
    CursorRow cursor = tables.cursors().find(List.of(row.id())).get(row.id());
    return cursor != null && cursor.released() != null && cursor.released().ended();
  }

  private Registration start(TableName table, @Nullable Registration old) {
    int generation = 1;
    if (old != null && (!old.hasStarted() || pattern.isListeners())) {
      edit.put(old.closed(Phase.DROPPED));
      generation = old.generation();
    } else if (old != null) {
      generation = old.generation() + 1;
    }
    Registration row = Registration.pending(pattern.requestFor(table), generation);
    if (old != null && old.phase() == Phase.REFUSED && old.problem() != null) {
      row = row.requestHeldBy(old.problem()); // The refusal stands until the new try is answered.
    }
    edit.adopt(row);
    return row;
  }

  /** Decides for the tables that it has met before and that were not listed. */
  private void leave(Map<TableName, Match> missing) {
    Map<Long, Registration> rows = new HashMap<>();
    tables
        .subscriptions()
        .find(missing.values().stream().map(Match::subscription).toList())
        .forEach(row -> rows.put(row.id(), row));
    List<Registration> excluded = new ArrayList<>();
    for (Match match : missing.values()) {
      Registration row = rows.get(match.subscription());
      if (row == null || row.phase() == Phase.DROPPED) {
        edit.forget(match.subscription());
      } else if (match.present()) {
        if (!pattern.tables().matches(match.table())) {
          excluded.add(row);
        } else if (!row.isLive()
            || ((row.phase() == Phase.SUSPENDED || row.isPaused())
                && found.longGone().test(match.table()))) {
          edit.close(row);
        } else {
          unsettled.add(
              match.table()); // The reader has yet to pass the drop, or a grant was revoked.
        }
      }
    }
    edit.withoutShared(excluded).forEach(edit::close);
  }

  private PatternRow result() {
    return pattern.listed(found.pattern().asked(), clash);
  }

  private boolean changesAnything() {
    return !edit.isEmpty() || !result().equals(pattern);
  }
}
