package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.CursorTable;
import io.sharedcapture.store.internal.storage.FrameTable;
import io.sharedcapture.store.internal.storage.HoldTable;
import io.sharedcapture.store.internal.storage.ParkingTable;
import io.sharedcapture.store.internal.storage.PatternTable;
import io.sharedcapture.store.internal.storage.PieceTable;
import io.sharedcapture.store.internal.storage.RootTable;
import io.sharedcapture.store.internal.storage.StagingTable;
import io.sharedcapture.store.internal.storage.StreamTable;
import io.sharedcapture.store.internal.storage.SubscriptionTable;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.values.internal.bytes.ByteReader;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables over {@link MemoryRows}: as they are, or as they would be had nothing been pruned. */
final class MemoryTables implements Tables {
  private final MemoryRows rows;
  private final boolean unpruned;
  private final MemoryFrames frames;

  MemoryTables(MemoryRows rows, boolean unpruned, Random pages, Branch.Counts reached) {
    this.rows = rows;
    this.unpruned = unpruned;
    this.frames = new MemoryFrames(rows, unpruned ? Set.of() : rows.deletedFrames, pages, reached);
  }

  @Override
  public RootTable root() {
    return new Roots();
  }

  @Override
  public StreamTable streams() {
    return new Chains();
  }

  @Override
  public FrameTable frames() {
    return frames;
  }

  @Override
  public PieceTable pieces() {
    return new Pieces();
  }

  @Override
  public StagingTable staging() {
    return new Staging();
  }

  @Override
  public SubscriptionTable subscriptions() {
    return new MemorySubscriptions(rows, frames);
  }

  @Override
  public ParkingTable parking() {
    return rows.parking;
  }

  @Override
  public CursorTable cursors() {
    return rows.cursors;
  }

  @Override
  public PatternTable patterns() {
    throw new AssertionError("A pattern only makes subscriptions, and here the model makes them.");
  }

  @Override
  public HoldTable holds() {
    return rows.holds;
  }

  private final class Roots implements RootTable {
    @Override
    public Optional<Root> find() {
      return Optional.ofNullable(rows.root)
          .map(
              row ->
                  new Root(
                      MemoryStore.TOKEN,
                      row.epoch,
                      row.resumePoint == null ? "" : row.resumePoint.serverUuid(),
                      row.resumePoint == null ? null : row.resumePoint.toBytes(),
                      row.headFrame,
                      row.headPosition,
                      row.logBytes,
                      row.budgetBytes,
                      row.registryVersion,
                      null,
                      rows.now));
    }

    @Override
    public long nextRegistryVersion(Root locked) {
      return ++rows.root.registryVersion;
    }

    @Override
    public Optional<Root> lockIfPresent() {
      return find();
    }

    @Override
    public void create(String name) {
      rows.root = new MemoryRows.RootRow();
    }

    @Override
    public void claim(Root.Epoch epoch, long budgetBytes, Problem standing) {
      rows.root.epoch = epoch;
      rows.root.budgetBytes = budgetBytes;
    }

    @Override
    public boolean advance(Root was, Root next) {
      if (!read().hasSameLogAs(was)) {
        return false;
      }
      rows.root.resumePoint = next.point();
      rows.root.headFrame = next.headFrame();
      rows.root.headPosition = next.headPosition();
      rows.root.logBytes = next.logBytes();
      return true;
    }

    @Override
    public void free(long bytes) {
      rows.root.logBytes -= bytes;
    }

    @Override
    public int report(Root.Epoch epoch, Problem problem) {
      return 0;
    }

    @Override
    public int reportIfUnowned(Problem problem) {
      return 0;
    }

    @Override
    public boolean isLockHeld(String name) {
      return rows.cursors.heldLocks.contains(name);
    }

    @Override
    public boolean isOwned() {
      return true;
    }

    @Override
    public void note(Freshness.Note note) {}

    @Override
    public Optional<Freshness.Note> lastNote() {
      return Optional.empty();
    }
  }

  private final class Chains implements StreamTable {
    @Override
    public Map<Long, Chain> all() {
      return find(rows.chains.keySet());
    }

    @Override
    public Map<Long, Chain> find(Collection<Long> ids) {
      Map<Long, Chain> found = MemoryRows.select(ids, rows.chains::get);
      if (unpruned) {
        found.replaceAll(
            (id, chain) ->
                new Chain(
                    id, chain.head(), chain.headSchema(), chain.changes(), FrameRef.none(), 0, 0));
      } else {
        found.keySet().removeAll(rows.deletedStreams);
      }
      return found;
    }

    @Override
    public List<Chain> movedAfter(long frame) {
      return all().values().stream().filter(chain -> chain.head().number() > frame).toList();
    }

    @Override
    public Map<Long, Long> firstFrames() {
      Map<Long, Long> first = new HashMap<>();
      all()
          .forEach(
              (id, chain) ->
                  frames
                      .linksOf(id, chain.floor().number(), Long.MAX_VALUE, 1)
                      .forEach(link -> first.put(id, link.number())));
      first.remove(Chain.ACKS);
      return first;
    }

    @Override
    public Map<Long, Long> missingHeads() {
      return all().values().stream()
          .filter(
              chain ->
                  !chain.head().equals(chain.floor())
                      && frames.link(chain.head().number()).isEmpty())
          .collect(Collectors.toMap(Chain::stream, chain -> chain.head().number()));
    }

    @Override
    public List<Long> unreferenced(long before) {
      return all().values().stream()
          .filter(chain -> chain.head().equals(chain.floor()) && chain.head().number() < before)
          .map(Chain::stream)
          .filter(id -> id != Chain.ACKS && subscriptions().onStreams(List.of(id)).isEmpty())
          .filter(id -> rows.parking.forks.values().stream().noneMatch(fork -> fork.parent() == id))
          .toList();
    }

    @Override
    public void save(Collection<Chain> chains) {
      chains.forEach(chain -> rows.chains.put(chain.stream(), chain));
    }

    @Override
    public void delete(long id) {
      rows.deletedStreams.add(id);
    }
  }

  private final class Pieces implements PieceTable {
    @Override
    public Map<Long, byte[]> payloads(Collection<Long> ids) {
      return MemoryRows.select(
          ids,
          id ->
              unpruned || !rows.deletedPieces.contains(id)
                  ? rows.pieces.get(id).piece().payload()
                  : null);
    }

    @Override
    public long unreadChunkBytes(long subscription) {
      throw new AssertionError("Loads have no allowance here.");
    }

    @Override
    public void insert(List<Placed> pieces) {
      pieces.forEach(placed -> rows.pieces.put(placed.piece().ref().id(), placed));
    }

    @Override
    public long delete(Collection<Long> ids) {
      return ids.stream()
          .filter(rows.deletedPieces::add)
          .mapToLong(id -> rows.pieces.get(id).piece().ref().size())
          .sum();
    }

    @Override
    public Map<Long, Long> oldestChunks() {
      return chunks().collect(Collectors.toMap(Placed::subscription, Placed::frame, Math::min));
    }

    @Override
    public List<Long> chunksUpTo(long subscription, long frame, int limit) {
      return chunks()
          .filter(chunk -> chunk.subscription() == subscription && chunk.frame() <= frame)
          .sorted(Comparator.comparingLong(Placed::frame))
          .limit(limit)
          .map(chunk -> chunk.piece().ref().id())
          .toList();
    }

    private Stream<Placed> chunks() {
      return rows.pieces.values().stream()
          .filter(
              placed ->
                  placed.subscription() != 0
                      && !rows.deletedPieces.contains(placed.piece().ref().id()));
    }
  }

  private final class Staging implements StagingTable {
    @Override
    public List<Long> stagedPieces() {
      return List.copyOf(rows.staged);
    }

    @Override
    public List<Prepared> prepared() {
      return rows.prepared.values().stream()
          .map(bytes -> Prepared.read(new ByteReader(bytes)))
          .toList();
    }

    @Override
    public void stage(List<Piece> pieces) {
      pieces().insert(pieces.stream().map(piece -> new PieceTable.Placed(piece, 0, 0)).toList());
      pieces.forEach(piece -> rows.staged.add(piece.ref().id()));
    }

    @Override
    public int unstage(Collection<Long> pieces) {
      assertThat(rows.staged)
          .as("a piece that is published or discarded was staged")
          .containsAll(pieces);
      rows.staged.removeAll(pieces);
      return pieces.size();
    }

    @Override
    public void discard(Collection<Long> pieces) {
      pieces().delete(pieces);
      unstage(pieces);
    }

    @Override
    public void prepare(Collection<Prepared> transactions) {
      transactions.forEach(xa -> rows.prepared.put(xa.xid(), xa.toBytes()));
    }

    @Override
    public void forget(Collection<String> xids) {
      xids.forEach(rows.prepared::remove);
    }

    @Override
    public void clear() {
      throw new AssertionError("No gap is accepted here.");
    }
  }
}
