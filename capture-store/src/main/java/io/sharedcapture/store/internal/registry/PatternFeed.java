package io.sharedcapture.store.internal.registry;

import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows one pattern's subscriptions: one small query when nothing has changed. */
public final class PatternFeed {
  /**
   * What has changed.
   *
   * @param pattern null once it was dropped
   * @param whole whether {@code tables} has all of its subscriptions, and not just changed ones
   */
  public record News(
      @Nullable PatternRow pattern, List<Registration> tables, boolean whole, long version) {}

  private final Storage store;
  private final long id;
  private @Nullable PatternRow pattern;
  private long version = Long.MAX_VALUE;

  PatternFeed(Storage store, long id) {
    this.store = store;
    this.id = id;
  }

  /** Returns what has changed since the last call, and everything at first. */
  public Optional<News> poll() {
    if (store.use(tables -> tables.root().read()).registryVersion() == version) {
      return Optional.empty();
    }
    News news = store.snapshot(this::read);
    pattern = news.pattern();
    version = news.version();
    return Optional.of(news);
  }

  /** Has the next call return everything. */
  public void startOver() {
    version = Long.MAX_VALUE;
  }

  private News whole(Tables tables, @Nullable PatternRow found, long now) {
    return new News(found, PatternEdit.subscriptionsOf(tables, id), true, now);
  }

  private News read(Tables tables) {
    long now = tables.root().read().registryVersion();
    PatternRow found = tables.patterns().find(id).orElse(null);
    if (now < version || found == null || !found.equals(pattern)) {
      return whole(tables, found, now);
    }
    List<Registration> changed = tables.subscriptions().changedAfter(version);
    if (changed.stream().anyMatch(row -> row.phase() == Registration.Phase.DROPPED)) {
      return whole(tables, found, now); // Nothing says any more whose that was.
    }
    Set<Long> own = new HashSet<>();
    tables.patterns().matchesOf(changed.stream().map(Registration::id).toList()).stream()
        .filter(match -> match.pattern() == id)
        .forEach(match -> own.add(match.subscription()));
    return new News(
        found, changed.stream().filter(row -> own.contains(row.id())).toList(), false, now);
  }
}
