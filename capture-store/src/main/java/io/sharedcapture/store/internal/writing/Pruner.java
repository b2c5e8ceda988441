package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * Removes frames that every subscription on their stream has released, in short transactions.
 *
 * <p>ACK frames go first, as a prefix, once they are older than the replay window. Their floor is
 * thus the edge of the window, and no stream is pruned past it while anyone subscribes to it.
 */
final class Pruner {
  private static final int STEP_FRAMES = 2000;
  private static final int STEP_STREAMS = 20;
  private static final long STEP_BYTES = 16 << 20;

  private final Storage store;

  Pruner(Storage store) {
    this.store = store;
  }

  /** Prunes what may go, and returns whether it has left some of that for the next call. */
  boolean prune(Duration replayWindow, BooleanSupplier stopping) {
    int acks = store.use(tables -> expiredAcks(tables, replayWindow)).size();
    if (acks > 0) {
      store.transaction(tables -> pruneAcks(tables, replayWindow));
    }
    pruneStreams(stopping);
    return new ChunkPruner(store).prune() || acks == STEP_FRAMES;
  }

  /** Prunes every stream as far as it may be. */
  void pruneStreams(BooleanSupplier stopping) {
    List<Long> due = new ArrayList<>(store.use(Pruner::dueStreams));
    while (!due.isEmpty() && !stopping.getAsBoolean()) {
      List<Long> next = due.subList(0, Math.min(due.size(), STEP_STREAMS));
      next.removeAll(store.transaction(tables -> step(tables, next)));
    }
  }

  private static List<Link> expiredAcks(Tables tables, Duration window) {
    Root root = tables.root().read();
    // The window yields when half of the budget is used.
    long cutoff =
        root.logBytes() > root.budgetBytes() / 2
            ? Long.MAX_VALUE
            : root.now() - TimeUnit.MILLISECONDS.convert(window);
    long floor = Holds.windowEdge(tables);
    List<Link> oldest = tables.frames().linksOf(Chain.ACKS, floor, Long.MAX_VALUE, 1);
    if (oldest.isEmpty() || oldest.get(0).header().storedAt() > cutoff) {
      return List.of();
    }
    return tables.frames().linksOf(Chain.ACKS, floor, Long.MAX_VALUE, STEP_FRAMES).stream()
        .takeWhile(link -> link.header().storedAt() <= cutoff)
        .toList();
  }

  private static long pruneAcks(Tables tables, Duration window) {
    tables.root().lock();
    Chain chain = tables.streams().find(Chain.ACKS).orElseThrow();
    // The ACK at the floor stays, as the anchor: it may be the head, which proves the resume point.
    List<Link> expired = expiredAcks(tables, window);
    Set<Long> anchor =
        expired.isEmpty() ? Set.of() : Set.of(expired.get(expired.size() - 1).number());
    long freed = remove(tables, chain, expired, anchor);
    tables.root().free(freed);
    return freed;
  }

  private static List<Long> dueStreams(Tables tables) {
    Map<Long, Long> firstFrames = tables.streams().firstFrames();
    if (firstFrames.isEmpty()) {
      return List.of();
    }
    Map<Long, Long> limits =
        Holds.of(tables, tables.root().read()).limits(tables.streams().find(firstFrames.keySet()));
    firstFrames
        .entrySet()
        .removeIf(first -> first.getValue() > limits.getOrDefault(first.getKey(), 0L));
    return List.copyOf(firstFrames.keySet());
  }

  /** Prunes a few streams, and returns those that have nothing left to give. */
  private static List<Long> step(Tables tables, List<Long> streams) {
    // It asks again under the root's lock, since a rewind may have come between.
    Holds holds = Holds.of(tables, tables.root().lock());
    Map<Long, Chain> chains = tables.streams().find(streams);
    Map<Long, Long> limits = holds.limits(chains);
    List<Long> finished = new ArrayList<>();
    long bytes = 0;
    for (long stream : streams) {
      Optional<Chain> chain = Optional.ofNullable(chains.get(stream));
      List<Link> released =
          chain
              .map(ends -> released(tables, ends, limits.getOrDefault(stream, 0L)))
              .orElse(List.of());
      if (released.size() < STEP_FRAMES && sizeOf(released) < STEP_BYTES) {
        finished.add(stream);
      }
      if (!released.isEmpty()) {
        bytes += remove(tables, chain.orElseThrow(), released, kept(tables, released));
      }
      if (bytes >= STEP_BYTES) {
        break;
      }
    }
    tables.root().free(bytes);
    return finished;
  }

  private static List<Link> released(Tables tables, Chain chain, long limit) {
    List<Link> links = new ArrayList<>();
    long bytes = 0;
    for (Link link :
        tables.frames().linksOf(chain.stream(), chain.floor().number(), limit, STEP_FRAMES)) {
      if (bytes < STEP_BYTES) {
        links.add(link);
        bytes += link.header().size();
      }
    }
    return links;
  }

  /** The schema in force at the new floor stays, and so do the barriers that the registry names. */
  private static Set<Long> kept(Tables tables, List<Link> released) {
    Link floor = released.get(released.size() - 1);
    Set<Long> kept = new HashSet<>(Set.of(floor.header().schemaAfter()));
    for (Registration each :
        tables
            .subscriptions()
            .onStreams(tables.parking().forks().withBranches(Set.of(floor.header().stream())))) {
      kept.addAll(each.range().barriers());
    }
    return kept;
  }

  private static long remove(Tables tables, Chain chain, List<Link> released, Set<Long> kept) {
    if (released.isEmpty()) {
      return 0;
    }
    List<Link> removed =
        new ArrayList<>(
            tables.frames().linksOf(chain.stream(), 0, chain.floor().number(), Integer.MAX_VALUE));
    removed.addAll(released);
    tables
        .frames()
        .delete(
            removed.stream().map(Link::number).filter(number -> !kept.contains(number)).toList());

    // A chunk's piece may have gone earlier, and was taken off the accounts then.
    long freed = sizeOf(released) + tables.pieces().delete(Link.pieces(released));
    for (Link link : released) {
      PieceRef piece = link.header().piece();
      freed -= piece == null ? 0 : piece.size();
    }
    tables
        .streams()
        .save(List.of(chain.prunedTo(released.get(released.size() - 1)).lessBytes(freed)));
    return freed;
  }

  private static long sizeOf(List<Link> links) {
    return links.stream().mapToLong(link -> link.header().size()).sum();
  }
}
