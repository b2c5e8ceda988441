package io.sharedcapture.store.internal.registry;

import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.PatternRow.Match;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Operation;
import io.sharedcapture.store.internal.state.Registration.Phase;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What one transaction changes of a pattern and its tables' subscriptions. */
final class PatternEdit {
  private final Tables tables;
  private final PatternRow pattern;
  private final Map<Long, Registration> rows = new LinkedHashMap<>();
  private final List<Match> matches = new ArrayList<>();
  private final List<Long> forgotten = new ArrayList<>();

  PatternEdit(Tables tables, PatternRow pattern) {
    this.tables = tables;
    this.pattern = pattern;
  }

  /** Returns, by name, the subscriptions of a pattern that have not been dropped. */
  static List<Registration> subscriptionsOf(Tables tables, long pattern) {
    return tables
        .subscriptions()
        .find(tables.patterns().matches(pattern).stream().map(Match::subscription).toList())
        .stream()
        .filter(row -> row.phase() != Phase.DROPPED)
        .sorted(Comparator.comparing(Registration::name))
        .toList();
  }

  boolean isEmpty() {
    return rows.isEmpty() && matches.isEmpty() && forgotten.isEmpty();
  }

  void put(Registration row) {
    rows.put(row.id(), row);
  }

  /** Makes a subscription the pattern's. Saving it again is what makes consumers look. */
  void adopt(Registration row) {
    put(row);
    matches.add(new Match(pattern.id(), row.request().table(), row.id(), true));
  }

  /** Notes that a table has left. Its subscription is closed, and stays the pattern's to drain. */
  void close(Registration row) {
    if (!row.hasStarted() || pattern.isListeners()) {
      put(row.closed(Phase.DROPPED));
      forget(row.id());
      return;
    }
    if (row.isLive()) {
      put(row.intending(Operation.Kind.STOP));
    }
    matches.add(new Match(pattern.id(), row.request().table(), row.id(), false));
  }

  void forget(long subscription) {
    forgotten.add(subscription);
  }

  /** Gives up those of these subscriptions that another pattern needs too, and returns the rest. */
  List<Registration> withoutShared(List<Registration> own) {
    Set<Long> shared = new HashSet<>();
    for (Match match : tables.patterns().matchesOf(own.stream().map(Registration::id).toList())) {
      if (match.pattern() != pattern.id() && match.present() && shared.add(match.subscription())) {
        forget(match.subscription());
      }
    }
    return own.stream().filter(row -> !shared.contains(row.id())).toList();
  }

  /** Writes all of it under a new registry version. The root must be locked. */
  Intents.Saved save(Root locked, PatternRow changed) {
    long version = tables.root().nextRegistryVersion(locked);
    tables.subscriptions().save(rows.values(), version);
    tables.patterns().forget(pattern.id(), forgotten);
    tables.patterns().save(matches);
    tables.patterns().save(changed);
    return new Intents.Saved(List.copyOf(rows.values()), version);
  }
}
