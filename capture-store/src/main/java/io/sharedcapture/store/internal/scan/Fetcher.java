package io.sharedcapture.store.internal.scan;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.store.internal.threads.RecentCommits;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads frames in number order, a bounded page at a time, checks them and deals them to lanes. */
final class Fetcher {
  private static final int PAGE_LINKS = 1000;
  private static final long PAGE_BYTES = 2 << 20;

  private record Sealed(long frame, RowLayout layout) {}

  private final Set<Lane> all;

  /**
   * By stream, the lanes that have frames to take from it, now or after they have come to a fork.
   */
  private final Map<Long, List<Lane>> lanes = new HashMap<>();

  private final Map<Long, Sealed> schemas = new HashMap<>();
  private final Set<Lane> touched = new LinkedHashSet<>();
  private Root.@Nullable Epoch epoch;
  private Forks forks = new Forks(List.of());
  private int pageLinks = PAGE_LINKS;
  private long scanned;
  private long headsCheckedTo;
  private long horizon;
  private boolean atHead;
  private boolean hasMetHead;

  private long registryVersion = -1;
  private boolean anyBeforeItsFork;

  Fetcher(Collection<Lane> all) {
    this.all = new LinkedHashSet<>(all);
    index();
  }

  void remove(Lane lane) {
    all.remove(lane);
    lane.path().forEach(leg -> lanes.getOrDefault(leg.stream(), new ArrayList<>()).remove(lane));
  }

  /** Returns the position up to which the lanes have been given everything. */
  long horizon() {
    return horizon;
  }

  boolean isAtHead() {
    return atHead;
  }

  /** Reads one page, and returns the lanes that got frames or a fault. */
  Set<Lane> fetch(Tables tables) {
    touched.clear();
    Root root = tables.root().read();
    if (root.registryVersion() != registryVersion) {
      registryVersion = root.registryVersion();
      followForks(tables);
    } else if (anyBeforeItsFork) {
      index();
    }
    if (epoch == null) {
      epoch = root.epoch();
      checkCursors(tables, root);
    } else if (!epoch.equals(root.epoch()) || root.headFrame() < scanned) {
      throw new StaleScanException();
    }
    List<Link> links = scanned == root.headFrame() ? List.of() : nextLinks(tables);
    List<Link> wanted = new ArrayList<>();
    int taken = 0;
    for (long bytes = 0; taken < Math.min(links.size(), pageLinks) && bytes < PAGE_BYTES; taken++) {
      Link link = links.get(taken);
      if (!takers(link).isEmpty()) {
        wanted.add(link);
        bytes += bytesToRead(link);
      }
    }
    deal(tables, root, wanted);
    atHead = taken == links.size();
    // Links that the bytes of a page leave over are read again, so it asks for few more than fit.
    pageLinks = atHead ? pageLinks : Math.min(PAGE_LINKS, taken + taken / 2 + 8);
    scanned = atHead ? root.headFrame() : links.get(taken - 1).number();
    horizon = atHead ? root.headPosition() : links.get(taken).header().firstPosition() - 1;
    hasMetHead |= atHead;
    if (atHead && headsCheckedTo < scanned) {
      checkHeads(tables);
    }
    return touched;
  }

  /**
   * Takes one page from this process's own commits, and returns the lanes that got frames, or empty
   * if the store must be asked. What the log held before the scan first reached its head always
   * comes from the store, and is checked.
   */
  Optional<Set<Lane>> take(RecentCommits recent) {
    touched.clear();
    long bytes = 0;
    while (hasMetHead && bytes < PAGE_BYTES) {
      RecentCommits.Stored commit =
          recent.after(Objects.requireNonNull(epoch), scanned).orElse(null);
      if (commit == null
          || !commit.frames().stream().allMatch(frame -> needsNoLookUp(frame.link(), commit))) {
        break;
      }
      for (Frame frame : commit.frames()) {
        PieceRef ref = frame.header().piece();
        for (Lane lane : takers(frame.link())) {
          byte[] piece =
              ref != null && readsPiece(lane, frame.link()) ? commit.pieces().get(ref.id()) : null;
          lane.add(new Lane.Checked(frame, piece, Objects.requireNonNull(known(frame.header()))));
          touched.add(lane);
        }
      }
      bytes += commit.bytes();
      scanned = commit.last().number();
      headsCheckedTo = scanned;
      horizon = commit.last().lastPosition();
    }
    atHead = bytes == 0 ? atHead : recent.endsWith(scanned);
    return bytes == 0 ? Optional.empty() : Optional.of(touched);
  }

  /**
   * The heads were checked up to here, so each lane's last frame is the one that its next names.
   */
  private boolean needsNoLookUp(Link link, RecentCommits.Stored commit) {
    PieceRef piece = link.header().piece();
    return headsCheckedTo == scanned
        && (takers(link).isEmpty()
            || (known(link.header()) != null
                && (piece == null
                    || !needsPiece(link)
                    || commit.pieces().containsKey(piece.id()))));
  }

  /** For several streams it reads every link, which bounds the query however quiet they are. */
  private List<Link> nextLinks(Tables tables) {
    return lanes.size() == 1
        ? tables
            .frames()
            .linksOf(lanes.keySet().iterator().next(), scanned, Long.MAX_VALUE, pageLinks + 1)
        : tables.frames().linksAfter(scanned, pageLinks + 1);
  }

  /**
   * A fork is made with a new registry version, so it is known before any frame that follows it.
   */
  private void followForks(Tables tables) {
    Forks forks = tables.parking().forks();
    if (forks.equals(this.forks)) {
      return;
    }
    this.forks = forks;
    Map<Long, Long> streams = new HashMap<>();
    tables
        .subscriptions()
        .find(all.stream().map(lane -> lane.subscription().id()).toList())
        .stream()
        .filter(Registration::hasStarted)
        .forEach(row -> streams.put(row.id(), row.range().stream()));
    all.forEach(
        lane ->
            lane.follow(forks.path(streams.getOrDefault(lane.subscription().id(), lane.stream()))));
    index();
  }

  private void index() {
    lanes.clear();
    anyBeforeItsFork = false;
    for (Lane lane : all) {
      for (Forks.Leg leg : lane.path()) {
        // A lane inside a frame fetches that again.
        if (leg.upTo() > Math.min(lane.fetched().number(), lane.bookmark().releasedFrame())) {
          lanes.computeIfAbsent(leg.stream(), stream -> new ArrayList<>(1)).add(lane);
          anyBeforeItsFork |= leg.stream() != lane.stream();
        }
      }
    }
  }

  private void checkCursors(Tables tables, Root root) {
    Map<Long, Chain> chains = tables.streams().find(lanes.keySet());
    Map<Long, Link> links =
        tables.frames().links(all.stream().map(lane -> lane.fetched().number()).toList());
    scanned = root.headFrame();
    for (Lane lane : all) {
      Bookmark cursor = lane.bookmark();
      Chain chain = chains.get(lane.streamAfter(cursor.releasedFrame()));
      Link link = links.get(cursor.frame().number());
      CursorCheck.check(lane.subscription(), cursor, chain, link)
          .ifPresent(problem -> fail(lane, problem));
      if (lane.wantsFrames() && !cursor.whole()) {
        lane.fetchAfter(Objects.requireNonNull(link).header().previous());
      }
      if (lane.wantsFrames() && !lane.fetched().equals(Objects.requireNonNull(chain).head())) {
        scanned = Math.min(scanned, cursor.releasedFrame());
      }
    }
    headsCheckedTo = scanned;
  }

  private void deal(Tables tables, Root root, List<Link> wanted) {
    List<Link> fitting = wanted.stream().filter(this::fitsInHeap).toList();
    Set<Long> numbers = new HashSet<>();
    for (Link link : fitting) {
      numbers.add(link.number());
      if (known(link.header()) == null) {
        numbers.add(link.header().schemaFrame());
      }
    }
    Map<Long, Frame> frames = tables.frames().frames(numbers);
    frames.values().removeIf(frame -> !frame.isIntact(root.token()));
    Map<Long, byte[]> pieces =
        tables.pieces().payloads(Link.pieces(fitting.stream().filter(this::needsPiece).toList()));
    for (Link link : wanted) {
      Frame frame = frames.get(link.number());
      PieceRef ref = link.header().piece();
      byte[] piece = ref == null ? null : pieces.get(ref.id());
      boolean pieceIntact = ref != null && piece != null && Digest.of(piece).equals(ref.digest());
      RowLayout layout = frame == null ? null : layout(frame.header(), frames);
      for (Lane lane : takers(link)) {
        touched.add(lane);
        if (frame == null && !fitsInHeap(link)) {
          lane.fail(Heap.tooSmallFor("A change of " + lane.subscription().name()));
        } else if (frame == null) {
          lane.fail(Problems.damage("Frame " + link.number() + " was altered."));
        } else if (!link.header().previous().equals(lane.fetched())) {
          lane.fail(
              hole(
                  lane,
                  tables.streams().find(lane.streamAfter(lane.fetched().number())).orElse(null),
                  link.header().previous().number()));
        } else if (layout == null) {
          lane.fail(
              Problems.damage(
                  "The table's definition in frame "
                      + link.header().schemaFrame()
                      + " is missing or altered."));
        } else if (readsPiece(lane, link) && !pieceIntact) {
          lane.fail(
              piece == null && link.header().kind() == FrameKind.SNAPSHOT
                  ? CursorCheck.pruned(lane.subscription().name())
                  : Problems.damage(
                      "The rows of frame " + link.number() + " are missing or altered."));
        } else {
          lane.add(new Lane.Checked(frame, readsPiece(lane, link) ? piece : null, layout));
        }
      }
    }
  }

  /** A hole at a stream's end has no later frame to give it away. */
  private void checkHeads(Tables tables) {
    for (Chain chain : tables.streams().movedAfter(headsCheckedTo)) {
      for (Lane lane : lanes.getOrDefault(chain.stream(), List.of())) {
        if (lane.wantsFrames()
            && lane.stream() == chain.stream()
            && !lane.fetched().equals(chain.head())) {
          fail(lane, hole(lane, chain, chain.head().number()));
        }
      }
    }
    headsCheckedTo = scanned;
  }

  private static Problem hole(Lane lane, @Nullable Chain chain, long missing) {
    return chain != null && chain.floor().number() > lane.fetched().number()
        ? CursorCheck.pruned(lane.subscription().name())
        : Problems.damage("Frame " + missing + " is missing or was replaced.");
  }

  private @Nullable RowLayout known(FrameHeader header) {
    Sealed sealed = schemas.get(header.stream());
    return sealed != null && sealed.frame() == header.schemaFrame() ? sealed.layout() : null;
  }

  /**
   * Links are dealt in order, so once a stream's schema has been replaced it is not needed again.
   */
  private @Nullable RowLayout layout(FrameHeader header, Map<Long, Frame> frames) {
    Frame schema = frames.get(header.schemaFrame());
    if (known(header) == null && schema != null) {
      RowLayout layout = RowLayout.of(SchemaSeal.read(schema.content()).selected());
      schemas.put(header.stream(), new Sealed(header.schemaFrame(), layout));
    }
    return known(header);
  }

  private List<Lane> takers(Link link) {
    List<Lane> onStream = lanes.get(link.header().stream());
    return onStream == null
        ? List.of()
        : onStream.stream()
            .filter(
                lane ->
                    lane.wantsFrames()
                        && lane.fetched().number() < link.number()
                        && lane.streamAfter(link.number() - 1) == link.header().stream())
            .toList();
  }

  private long bytesToRead(Link link) {
    return needsPiece(link) ? link.header().size() : link.header().payloadSize();
  }

  /** The driver holds a value three times over while it reads it. */
  private boolean fitsInHeap(Link link) {
    return bytesToRead(link) <= Heap.roomFor(4);
  }

  private boolean needsPiece(Link link) {
    return link.header().piece() != null
        && takers(link).stream().anyMatch(lane -> readsPiece(lane, link));
  }

  private static boolean readsPiece(Lane lane, Link link) {
    long owner = link.header().subscription();
    return link.header().piece() != null && (owner == 0 || owner == lane.subscription().id());
  }

  private void fail(Lane lane, Problem problem) {
    lane.fail(problem);
    touched.add(lane);
  }
}
