package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.Hold;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Removes the rows of a load's chunks once their one subscription has released them, even while
 * another subscription holds the stream's floor. The SNAPSHOT frames stay in the chain.
 */
record ChunkPruner(Storage store) {
  private static final int STEP = 8;

  private record Due(long piece, long stream) {}

  /** Prunes some chunks, and returns whether there were any. */
  boolean prune() {
    return !store.use(ChunkPruner::due).isEmpty() && store.transaction(ChunkPruner::remove);
  }

  private static List<Due> due(Tables tables) {
    Map<Long, Long> oldest = tables.pieces().oldestChunks();
    List<Due> due = new ArrayList<>();
    if (!oldest.isEmpty()) {
      Forks forks = tables.parking().forks();
      Map<Hold, Long> limits =
          Holds.of(tables, tables.root().read()).limitsOfChunks(oldest.keySet());
      for (Map.Entry<Hold, Long> entry : limits.entrySet()) {
        Hold hold = entry.getKey();
        long first = oldest.getOrDefault(hold.subscription(), 0L);
        Forks.Leg leg = forks.after(hold.stream(), first - 1);
        long limit = Math.min(entry.getValue(), leg.upTo());
        if (due.size() < STEP && first <= limit) {
          tables
              .pieces()
              .chunksUpTo(hold.subscription(), limit, STEP - due.size())
              .forEach(piece -> due.add(new Due(piece, leg.stream())));
        }
      }
    }
    return due;
  }

  private static boolean remove(Tables tables) {
    tables.root().lock();
    List<Due> chunks = due(tables);
    for (Due chunk : chunks) {
      long freed = tables.pieces().delete(List.of(chunk.piece()));
      Optional<Chain> chain = tables.streams().find(chunk.stream());
      if (chain.isPresent()) {
        tables.streams().save(List.of(chain.get().lessBytes(freed)));
        tables.root().free(freed);
      }
    }
    return !chunks.isEmpty();
  }
}
