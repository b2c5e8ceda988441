package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.Root;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The root row and the chains as the owner's last commits left them, so that the next need not read
 * them back. It can be out of date, and the commit's first statement finds that out: others change
 * a chain that has unpruned frames only by freeing bytes, which the root row counts.
 */
final class KnownHead {
  /** After this long the store's clock is read again. */
  private static final Duration GOOD_FOR = Duration.ofSeconds(1);

  private final LongSupplier nanoTime;
  private final Map<Long, Chain> chains = new HashMap<>();
  private @Nullable Root root;
  private long rootTime;
  private long clockReadAt;

  KnownHead(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
  }

  /** Works out a step from what is known, if that is enough. */
  Optional<Publication> plan(LogCommit.Advance advance) {
    Root last = root;
    long elapsed = nanoTime.getAsLong() - clockReadAt;
    Set<Long> streams = Publication.streamsOf(advance);
    if (last == null || elapsed > GOOD_FOR.toNanos() || !chains.keySet().containsAll(streams)) {
      return Optional.empty();
    }
    Map<Long, Chain> needed = new HashMap<>();
    streams.forEach(stream -> needed.put(stream, chains.get(stream)));
    return Optional.of(
        Publication.plan(
            last.at(rootTime + TimeUnit.NANOSECONDS.toMillis(elapsed)), needed, advance));
  }

  /** Takes in the root row that has just been read under its lock. */
  void read(Root locked) {
    if (root == null || !root.hasSameLogAs(locked)) {
      chains.clear();
    }
    root = locked;
    rootTime = locked.now();
    clockReadAt = nanoTime.getAsLong();
  }

  /** Takes in a step that is durable. */
  void committed(Publication step) {
    root = step.changesRegistry() ? null : step.next();
    chains.putAll(step.chains());
  }
}
