package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.check.LogState;
import io.sharedcapture.store.internal.frame.Ack;
import io.sharedcapture.store.internal.frame.Digest;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.GroupReader;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Chaining;
import io.sharedcapture.store.internal.log.LogCommit;
import io.sharedcapture.store.internal.log.Root;
import io.sharedcapture.store.internal.registry.Registration;
import io.sharedcapture.store.internal.registry.RegistryEffects;
import io.sharedcapture.store.internal.row.RowLayout;
import io.sharedcapture.store.internal.scan.Bookmark;
import io.sharedcapture.store.internal.scan.LogView;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The store's tables in maps. The real chaining and registry effects decide what a commit writes.
 */
final class MemoryStore implements LogView, LogView.Source {
  static final long TOKEN = 42;

  final Map<Long, Registration> registry = new LinkedHashMap<>();

  private final Random pages;
  private final Branch.Counts reached;
  private final NavigableMap<Long, Frame> frames = new TreeMap<>();
  private final Map<Long, byte[]> pieces = new HashMap<>();
  private final Set<Long> staged = new HashSet<>();
  private final Map<String, byte[]> prepared = new TreeMap<>();
  private final Set<List<Long>> publishedFromStaging = new HashSet<>();
  private Map<Long, Chain> chains = new HashMap<>();
  private long epoch;

  MemoryStore(ResumePoint first, Random pages, Branch.Counts reached) {
    this.pages = pages;
    this.reached = reached;
    commit(new LogCommit(List.of(), LogCommit.Advance.of(first, 0, List.of())));
  }

  ResumePoint resumePoint() {
    return lastAck().resumePoint();
  }

  /** Returns whether staged rows of a transaction went into a stream. */
  boolean hasPublished(long stream, long gtid) {
    return publishedFromStaging.contains(List.of(stream, gtid));
  }

  /** Returns the staged pieces that belong to no prepared transaction. */
  Set<Long> looseStaging() {
    Set<Long> loose = new HashSet<>(staged);
    for (Prepared xa : prepared()) {
      xa.parts()
          .forEach(
              part ->
                  assertThat(loose.remove(part.piece().id()))
                      .as("a prepared piece is staged")
                      .isTrue());
    }
    return loose;
  }

  /** Writes all of a commit, or throws and writes nothing. */
  void commit(LogCommit commit) {
    LogCommit.Advance advance = commit.advance();
    if (advance == null) {
      commit.staged().forEach(this::stage);
      return;
    }
    Map<Long, Chain> moved = new HashMap<>(chains);
    List<Frame> written = Chaining.chain(root(), moved, advance);
    RegistryEffects effects = RegistryEffects.of(registry.values(), advance.drafts(), written);
    chains = moved;
    effects.changed().forEach(row -> registry.put(row.id(), row));
    commit.staged().forEach(this::stage);
    for (Frame frame : written) {
      assertThat(frame.header().firstPosition())
          .as("frames are numbered in the order of their positions")
          .isGreaterThanOrEqualTo(
              frames.isEmpty() ? 0 : frames.lastEntry().getValue().header().firstPosition());
      frames.put(frame.link().number(), frame);
    }
    for (int i = 0; i < advance.drafts().size(); i++) {
      place(advance.drafts().get(i), written.get(i));
    }
    for (long piece : advance.discarded()) {
      discard(piece);
      reached.add(Branch.STAGED_PIECE_DISCARDED);
    }
    advance.decided().forEach(prepared::remove);
    advance.prepared().forEach(xa -> prepared.put(xa.xid(), xa.toBytes()));
    assertThat(lastAck().prepared())
        .as("prepared transactions that the ACK counts")
        .isEqualTo(prepared.size());
  }

  /** Begins a new owner's epoch, and returns what it resumes from. */
  LogState claim() {
    epoch++;
    for (long piece : looseStaging()) {
      discard(piece);
      reached.add(Branch.STAGING_DISCARDED_BY_A_NEW_OWNER);
    }
    reached.addIf(!staged.isEmpty(), Branch.XA_KEPT_ACROSS_A_RESTART);
    Map<Long, List<Registration>> bySchema = new TreeMap<>();
    for (Registration row : registry.values()) {
      if (row.isLive() && row.hasStarted()) {
        bySchema
            .computeIfAbsent(
                chains.get(row.range().stream()).headSchema(), schema -> new ArrayList<>())
            .add(row);
        reached.addIf(
            row.phase() == Registration.Phase.LOADING && row.load().token().length > 0,
            Branch.LOAD_RESUMED_AFTER_A_RESTART);
      }
    }
    List<LogState.Stream> streams = new ArrayList<>();
    bySchema.forEach(
        (schema, rows) -> {
          reached.addIf(rows.size() > 1, Branch.STREAM_SHARED);
          streams.add(
              new LogState.Stream(
                  rows.get(0).range().stream(),
                  SchemaSeal.read(frames.get(schema).content()),
                  rows));
        });
    return new LogState(root(), resumePoint(), streams, prepared());
  }

  Bookmark start(Registration row) {
    return Bookmark.before(frames.get(row.range().startFrame()).header(), row.generation());
  }

  @Override
  public <T> T read(Work<T> work) {
    try {
      return work.run(this);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public Root root() {
    long headPosition =
        frames.isEmpty() ? 0 : frames.lastEntry().getValue().header().lastPosition();
    return new Root(
        TOKEN,
        new Root.Epoch(epoch, epoch),
        "",
        null,
        frames.size(),
        headPosition,
        0,
        0,
        0,
        null,
        0);
  }

  @Override
  public Map<Long, Chain> chains(Collection<Long> streams) {
    return select(streams, chains::get);
  }

  @Override
  public List<Chain> chainsMovedAfter(long frame) {
    return chains.values().stream().filter(chain -> chain.head().number() > frame).toList();
  }

  /** Often fills the page up with another stream's links, so that pages end anywhere. */
  @Override
  public List<Link> linksAfter(Collection<Long> streams, long frame, int limit) {
    int count = pages.nextInt(4) == 0 ? limit : 2 + pages.nextInt(8);
    List<Link> links =
        new ArrayList<>(
            frames.tailMap(frame, false).values().stream().limit(count).map(Frame::link).toList());
    if (links.size() == count && count < limit) {
      FrameHeader last = links.get(count - 2).header();
      FrameHeader filler =
          new FrameHeader(
              last.number(),
              -1,
              FrameKind.GROUP,
              last.previous(),
              0,
              0,
              last.firstPosition(),
              last.lastPosition(),
              0,
              0,
              0,
              null);
      links.addAll(count - 1, Collections.nCopies(limit - count, new Link(filler, Digest.zero())));
      reached.add(Branch.PAGE_ENDS_BEFORE_THE_HEAD);
    }
    return links;
  }

  @Override
  public Map<Long, Link> links(Collection<Long> numbers) {
    return select(numbers, number -> frames.get(number).link());
  }

  @Override
  public Map<Long, Frame> frames(Collection<Long> numbers) {
    return select(numbers, frames::get);
  }

  @Override
  public Map<Long, byte[]> pieces(Collection<Long> ids) {
    return select(ids, pieces::get);
  }

  private void stage(Piece piece) {
    pieces.put(piece.ref().id(), piece.payload());
    staged.add(piece.ref().id());
  }

  private void discard(long piece) {
    assertThat(staged.remove(piece)).as("a discarded piece was staged").isTrue();
    pieces.remove(piece);
  }

  private void place(Draft draft, Frame frame) {
    if (draft.content() instanceof Draft.Chunk chunk) {
      pieces.put(chunk.piece().ref().id(), chunk.piece().payload());
    } else if (draft.piece() != null) {
      assertThat(staged.remove(draft.piece().id())).as("a published piece was staged").isTrue();
      RowLayout layout = RowLayout.of(SchemaSeal.read(schemaOf(frame).content()).selected());
      GroupReader rows = new GroupReader(frame, pieces.get(draft.piece().id()), layout);
      while (rows.next()) {
        publishedFromStaging.add(List.of(draft.stream(), rows.commit().number()));
      }
      reached.add(Branch.STAGED_PIECE_PUBLISHED);
      reached.addIf(rows.position() > draft.lastPosition(), Branch.ROLLBACK_INTO_A_STAGED_PIECE);
    }
  }

  private Frame schemaOf(Frame frame) {
    return frames.get(frame.header().schemaFrame());
  }

  private List<Prepared> prepared() {
    return prepared.values().stream().map(bytes -> Prepared.read(new ByteReader(bytes))).toList();
  }

  private Ack lastAck() {
    return Ack.read(frames.lastEntry().getValue().content());
  }

  private static <T> Map<Long, T> select(Collection<Long> keys, Function<Long, T> value) {
    Map<Long, T> found = new HashMap<>();
    keys.forEach(key -> found.computeIfAbsent(key, value));
    return found;
  }
}
