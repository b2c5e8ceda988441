package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.internal.frame.Ack;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.frame.Gap;
import io.sharedcapture.store.internal.frame.GroupReader;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.SubscriptionTable;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads once, in order, every frame that the log had at first, and checks its digest, its links and
 * its content. No snapshot outlasts a page, so whatever is missed is looked up: it may be pruned.
 */
final class FrameWalk {
  private static final int PAGE_LINKS = 500;
  private static final long PAGE_BYTES = 4 << 20;

  private record Stored(Frame frame, byte @Nullable [] piece) {}

  private final Storage store;
  private final Findings findings;
  private final long token;
  private final Map<Long, Chain> chains;
  private final long lastFrame;
  private final Map<Long, Long> floors = new HashMap<>();
  private final Map<Long, Registration> registry = new HashMap<>();

  private final Map<Long, FrameRef> tails = new HashMap<>();
  private final Map<Long, RowLayout> layouts = new HashMap<>();
  private final Set<Ack.Covered> sinceAck = new HashSet<>();
  private boolean anchored;
  private long frames;
  private long changes;

  FrameWalk(Storage store, Tables tables, Findings findings) {
    this.store = store;
    this.findings = findings;
    this.token = tables.root().find().map(Root::token).orElse(0L);
    this.chains = tables.streams().all();
    this.lastFrame = tables.frames().lastNumber();
    tables.subscriptions().stored().stream()
        .filter(row -> row.registration() != null)
        .forEach(row -> registry.put(row.id(), Objects.requireNonNull(row.registration())));
    chains.values().forEach(chain -> tails.put(chain.stream(), chain.floor()));
  }

  long frames() {
    return frames;
  }

  long changes() {
    return changes;
  }

  void run() {
    for (List<Stored> page = pageAfter(0);
        !page.isEmpty();
        page = pageAfter(page.get(page.size() - 1).frame().header().number())) {
      page.forEach(stored -> visit(stored.frame(), stored.piece()));
    }
    reportUncovered();
    for (Chain chain : chains.values()) {
      if (!chain.head().equals(tails.get(chain.stream()))) {
        missing(chain.stream(), chain.head().number(), "is missing, or is not its stream's head");
      }
    }
  }

  private List<Stored> pageAfter(long number) {
    return store.stepOfLongJob(
        tables -> {
          List<Link> links = new ArrayList<>();
          long bytes = 0;
          for (Link link : tables.frames().linksAfter(number, PAGE_LINKS)) {
            if (bytes < PAGE_BYTES && link.number() <= lastFrame) {
              links.add(link);
              bytes += link.header().size();
            }
          }
          Map<Long, Frame> loaded =
              tables.frames().frames(links.stream().map(Link::number).toList());
          Map<Long, byte[]> pieces = tables.pieces().payloads(Link.pieces(links));
          List<Stored> page = new ArrayList<>();
          for (Link link : links) {
            PieceRef piece = link.header().piece();
            page.add(
                new Stored(
                    Objects.requireNonNull(loaded.get(link.number())),
                    piece == null ? null : pieces.get(piece.id())));
          }
          return page;
        });
  }

  private void visit(Frame frame, byte @Nullable [] piece) {
    frames++;
    FrameHeader header = frame.header();
    if (!isBelowFloor(header.stream(), header.number())) {
      FrameRef tail = tails.put(header.stream(), frame.link().ref());
      if (!header.previous().equals(tail) && frame.isIntact(token)) {
        missing(header.stream(), header.previous().number(), "is missing or was replaced");
      }
      if (header.kind() != FrameKind.ACK && anchored) {
        sinceAck.add(new Ack.Covered(header.stream(), frame.link().ref()));
      }
    }
    if (!frame.isIntact(token)) {
      damage(header.stream(), header.number(), "does not match its digest");
      if (header.kind() == FrameKind.ACK) {
        sinceAck.clear();
      }
      return;
    }
    try {
      switch (header.kind()) {
        case GROUP, SNAPSHOT -> checkRows(frame, piece);
        case SCHEMA ->
            layouts.put(header.stream(), RowLayout.of(SchemaSeal.read(frame.content()).selected()));
        case BARRIER -> checkBarrier(header, Barrier.read(frame.content()));
        case GAP -> Gap.read(frame.content());
        case ACK -> checkCoverage(Ack.read(frame.content()));
      }
    } catch (MalformedBytesException e) {
      damage(header.stream(), header.number(), "cannot be decoded (" + e.getMessage() + ")");
    }
  }

  private void checkRows(Frame frame, byte @Nullable [] piece) {
    FrameHeader header = frame.header();
    PieceRef ref = header.piece();
    RowLayout layout = layouts.get(header.stream());
    if (ref != null && piece == null && isReleasedChunk(header)) {
      return;
    }
    if (ref != null && (piece == null || !Digest.of(piece).equals(ref.digest()))) {
      damage(header.stream(), header.number(), "has rows that are missing or altered");
    } else if (layout != null && !findings.streams().contains(header.stream())) {
      for (GroupReader reader = new GroupReader(frame, piece, layout); reader.next(); ) {
        changes++;
      }
    }
  }

  private boolean isReleasedChunk(FrameHeader header) {
    Set<Long> id = Set.of(header.subscription());
    return header.kind() == FrameKind.SNAPSHOT
        && store.stepOfLongJob(
            tables -> {
              CursorRow cursor = tables.cursors().find(id).get(header.subscription());
              return (cursor != null
                      && cursor.released() != null
                      && cursor.released().releasedFrame() >= header.number())
                  || tables.subscriptions().stored(id).stream()
                      .map(SubscriptionTable.Stored::registration)
                      .allMatch(row -> row == null || row.phase() == Registration.Phase.DROPPED);
            });
  }

  private void checkBarrier(FrameHeader header, Barrier barrier) {
    Registration row = registry.get(header.subscription());
    if (row == null) {
      return; // The registry check names it.
    }
    Registration.Range range = row.range();
    boolean agrees =
        switch (barrier.kind()) {
          case START, START_LOAD ->
              barrier.generation() < row.generation()
                  || (header.number() == range.startFrame()
                      && header.firstPosition() == range.startPosition());
          case LOADED -> true;
          case STOP ->
              header.number() == range.stopFrame()
                  && header.firstPosition() == range.stopPosition();
        };
    if (!agrees) {
      damage(
          header.stream(),
          header.number(),
          "is a boundary that the row of " + row.name() + " contradicts");
    }
  }

  private void checkCoverage(Ack ack) {
    for (Ack.Covered covered : ack.covered()) {
      long number = covered.frame().number();
      // The anchor's own frames are proved by their streams' chains.
      if (!sinceAck.remove(covered) && anchored && !isBelowFloor(covered.stream(), number)) {
        missing(covered.stream(), number, "is missing or was replaced");
      }
    }
    reportUncovered();
    anchored = true;
  }

  private void reportUncovered() {
    for (Ack.Covered each : sinceAck) {
      if (!wasPrunedMeanwhile(Chain.ACKS, each.frame().number())) {
        damage(each.stream(), each.frame().number(), "is covered by no ACK");
      }
    }
    sinceAck.clear();
  }

  private void missing(long stream, long frame, String what) {
    if (!wasPrunedMeanwhile(stream, frame)) {
      damage(stream, frame, what);
    }
  }

  private boolean wasPrunedMeanwhile(long stream, long number) {
    if (!chains.containsKey(stream) || isBelowFloor(stream, number)) {
      return false;
    }
    if (number > floors.getOrDefault(stream, 0L)) {
      // A stream's row goes only after all of its frames.
      Optional<Chain> now = store.stepOfLongJob(tables -> tables.streams().find(stream));
      floors.put(stream, now.map(chain -> chain.floor().number()).orElse(Long.MAX_VALUE));
    }
    return number <= floors.getOrDefault(stream, 0L);
  }

  private boolean isBelowFloor(long stream, long number) {
    Chain chain = chains.get(stream);
    return chain != null && number <= chain.floor().number();
  }

  private void damage(long stream, long frame, String what) {
    findings.frame(stream, frame, "Frame " + frame + " " + what + ".");
  }
}
