package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.PatternRow.Match;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The patterns, and the tables that each has met. Whoever writes holds the root's lock. */
public interface PatternTable {
  /** Returns the patterns by name. A store of format 1 has none. */
  List<PatternRow> all();

  /** Returns the patterns of listeners whose processes have gone. */
  List<Long> abandoned();

  List<Match> matches(long pattern);

  /** Returns every pattern's matches that have one of these subscriptions. */
  List<Match> matchesOf(Collection<Long> subscriptions);

  void save(PatternRow pattern);

  void save(Collection<Match> matches);

  void forget(long pattern, Collection<Long> subscriptions);

  /** Deletes a pattern with its matches. */
  void delete(long pattern);

  default Optional<PatternRow> find(long id) {
    return all().stream().filter(row -> row.id() == id).findFirst();
  }

  default Optional<PatternRow> named(String name) {
    return all().stream().filter(row -> row.name().equals(name)).findFirst();
  }
}
