package io.sharedcapture.store.internal.log;

import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.registry.Registration;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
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
public final class Pruner {
  private static final int STEP_FRAMES = 2000;
  private static final int STEP_STREAMS = 20;
  private static final long STEP_BYTES = 16 << 20;

  /** Subscription {@code u} has released its whole range. */
  private static final String DRAINED = "u.stop_frame > 0 AND c.released_frame >= u.stop_frame";

  /**
   * Subscription {@code u} has released all before its gap, and will never read what follows. The
   * gap's frame tells its consumer why it stopped, so that goes only when the budget is spent and
   * others have gone on with the stream. Its cursor is below the floor from then on.
   */
  private static final String AT_GAP =
      """
      u.phase IN ('SUSPENDED', 'ENDED') AND c.released_frame >= u.start_frame
      AND (c.released_frame < s.floor_frame
           OR (SELECT r.log_bytes >= r.budget_bytes FROM capture_root r WHERE r.capture = u.capture)
              AND (SELECT g.kind = 'GAP' AND g.changes < s.changes
                   FROM capture_frame g FORCE INDEX (by_stream)
                   WHERE g.capture = u.capture AND g.stream = u.stream
                     AND g.number > c.released_frame
                   ORDER BY g.number LIMIT 1))""";

  /** The last frame of stream {@code s} that may go; takes the edge of the replay window. */
  private static final String LIMIT =
      """
      IFNULL((SELECT LEAST(?, MIN(IF(c.rewind IS NULL AND ((%s) OR (%s)),
                                     s.head_frame,
                                     LEAST(IFNULL(c.released_frame, 0),
                                           IFNULL(c.rewind_frame, s.head_frame)))))
              FROM capture_subscription u FORCE INDEX (by_stream)
              LEFT JOIN capture_cursor c ON c.capture = u.capture AND c.subscription = u.id
              WHERE u.capture = s.capture AND u.stream = s.id AND u.phase <> 'DROPPED'),
             s.head_frame)"""
          .formatted(DRAINED, AT_GAP);

  private final StoreParts store;

  public Pruner(StoreParts store) {
    this.store = store;
  }

  /** Prunes what may go, and returns whether it has left some of that for the next call. */
  public boolean prune(Duration replayWindow, BooleanSupplier stopping) {
    int acks = store.use(tables -> expiredAcks(tables, replayWindow)).size();
    if (acks > 0) {
      store.transaction(tables -> pruneAcks(tables, replayWindow));
    }
    pruneStreams(stopping);
    return new ChunkPruner(store).prune() || acks == STEP_FRAMES;
  }

  /** Prunes every stream as far as it may be. */
  public void pruneStreams(BooleanSupplier stopping) {
    long edge = store.use(Pruner::windowEdge);
    List<Long> due = new ArrayList<>(store.use(tables -> dueStreams(tables, edge)));
    while (!due.isEmpty() && !stopping.getAsBoolean()) {
      List<Long> next = due.subList(0, Math.min(due.size(), STEP_STREAMS));
      next.removeAll(store.transaction(tables -> step(tables, next, edge)));
    }
  }

  static long windowEdge(Tables tables) throws SQLException {
    return tables.streams().find(Chain.ACKS).map(chain -> chain.floor().number()).orElse(0L);
  }

  private static List<Link> expiredAcks(Tables tables, Duration window) throws SQLException {
    Root root = tables.root().read();
    // The window yields when half of the budget is used.
    long cutoff =
        root.logBytes() > root.budgetBytes() / 2
            ? Long.MAX_VALUE
            : root.now() - TimeUnit.MILLISECONDS.convert(window);
    long floor = windowEdge(tables);
    List<Link> oldest = tables.frames().linksOf(Chain.ACKS, floor, Long.MAX_VALUE, 1);
    if (oldest.isEmpty() || oldest.get(0).header().storedAt() > cutoff) {
      return List.of();
    }
    return tables.frames().linksOf(Chain.ACKS, floor, Long.MAX_VALUE, STEP_FRAMES).stream()
        .takeWhile(link -> link.header().storedAt() <= cutoff)
        .toList();
  }

  private static long pruneAcks(Tables tables, Duration window) throws SQLException {
    tables.root().lock();
    Chain chain = tables.streams().find(Chain.ACKS).orElseThrow();
    // The ACK at the floor stays, as the anchor: it may be the head, which proves the resume point.
    List<Link> expired = expiredAcks(tables, window);
    Set<Long> anchor =
        expired.isEmpty() ? Set.of() : Set.of(expired.get(expired.size() - 1).number());
    return remove(tables, chain, expired, anchor);
  }

  private static List<Long> dueStreams(Tables tables, long edge) throws SQLException {
    return tables
        .sql()
        .list(
            """
            SELECT s.id FROM capture_stream s
            WHERE s.capture = ? AND s.id <> 0 AND s.floor_frame < s.head_frame
              AND (SELECT f.number FROM capture_frame f FORCE INDEX (by_stream)
                   WHERE f.capture = s.capture AND f.stream = s.id AND f.number > s.floor_frame
                   ORDER BY f.number LIMIT 1) <=
            """
                + LIMIT,
            row -> row.getLong(1),
            tables.capture(),
            edge);
  }

  /** Prunes a few streams, and returns those that have nothing left to give. */
  private static List<Long> step(Tables tables, List<Long> streams, long edge) throws SQLException {
    tables.root().lock();
    List<Long> finished = new ArrayList<>();
    long bytes = 0;
    for (long stream : streams) {
      Optional<Chain> chain = tables.streams().find(stream);
      List<Link> released = chain.isEmpty() ? List.of() : released(tables, chain.get(), edge);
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
    return finished;
  }

  /** Asks again under the root's lock, since a rewind may have come between. */
  private static List<Link> released(Tables tables, Chain chain, long edge) throws SQLException {
    long limit =
        tables
            .sql()
            .number(
                "SELECT " + LIMIT + " FROM capture_stream s WHERE s.capture = ? AND s.id = ?",
                edge,
                tables.capture(),
                chain.stream());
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
  private static Set<Long> kept(Tables tables, List<Link> released) throws SQLException {
    Link floor = released.get(released.size() - 1);
    Set<Long> kept = new HashSet<>(Set.of(floor.header().schemaAfter()));
    for (Registration each : tables.subscriptions().onStreams(Set.of(floor.header().stream()))) {
      kept.addAll(each.range().barriers());
    }
    return kept;
  }

  private static long remove(Tables tables, Chain chain, List<Link> released, Set<Long> kept)
      throws SQLException {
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
    long freed = sizeOf(released) + tables.pieces().deleteOf(released);
    for (Link link : released) {
      PieceRef piece = link.header().piece();
      freed -= piece == null ? 0 : piece.size();
    }
    tables
        .streams()
        .save(List.of(chain.prunedTo(released.get(released.size() - 1)).lessBytes(freed)));
    tables.root().free(freed);
    return freed;
  }

  private static long sizeOf(List<Link> links) {
    return links.stream().mapToLong(link -> link.header().size()).sum();
  }
}
