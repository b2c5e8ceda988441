package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.internal.bytes.MalformedBytesException;
import io.sharedcapture.store.internal.frame.Ack;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Digest;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.frame.GroupReader;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.PieceTable;
import io.sharedcapture.store.internal.log.Tables;
import io.sharedcapture.store.internal.registry.CursorTable;
import io.sharedcapture.store.internal.registry.Registration;
import io.sharedcapture.store.internal.row.RowLayout;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads every frame once, in order, and checks its digest, its links and its content. */
final class FrameWalk {
  private static final int PAGE_LINKS = 500;
  private static final long PAGE_BYTES = 4 << 20;

  private final Tables tables;
  private final Findings findings;
  private final long token;
  private final Map<Long, Chain> chains;
  private final Map<Long, CursorTable.Row> cursors;
  private final Map<Long, Registration> registry = new HashMap<>();

  private final Map<Long, FrameRef> tails = new HashMap<>();
  private final Map<Long, RowLayout> layouts = new HashMap<>();
  private final Set<Ack.Covered> sinceAck = new HashSet<>();
  private boolean anchored;
  private long frames;
  private long changes;

  FrameWalk(Tables tables, Findings findings, long token) throws SQLException {
    this.tables = tables;
    this.findings = findings;
    this.token = token;
    this.chains = tables.streams().all();
    this.cursors = tables.cursors().all();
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

  void run() throws SQLException {
    for (List<Link> page = pageAfter(0);
        !page.isEmpty();
        page = pageAfter(page.get(page.size() - 1).number())) {
      Map<Long, Frame> loaded = tables.frames().frames(page.stream().map(Link::number).toList());
      Map<Long, byte[]> pieces = tables.pieces().payloads(PieceTable.idsOf(page));
      for (Link link : page) {
        PieceRef piece = link.header().piece();
        visit(
            Objects.requireNonNull(loaded.get(link.number())),
            piece == null ? null : pieces.get(piece.id()));
      }
    }
    sinceAck.forEach(each -> damage(each.stream(), each.frame().number(), "is covered by no ACK"));
    for (Chain chain : chains.values()) {
      if (!chain.head().equals(tails.get(chain.stream()))) {
        damage(chain.stream(), chain.head().number(), "is missing, or is not its stream's head");
      }
    }
  }

  private List<Link> pageAfter(long number) throws SQLException {
    List<Link> page = new ArrayList<>();
    long bytes = 0;
    for (Link link : tables.frames().linksAfter(number, PAGE_LINKS)) {
      if (bytes < PAGE_BYTES) {
        page.add(link);
        bytes += link.header().size();
      }
    }
    return page;
  }

  private void visit(Frame frame, byte @Nullable [] piece) {
    frames++;
    FrameHeader header = frame.header();
    if (!isBelowFloor(header.stream(), header.number())) {
      FrameRef tail = tails.put(header.stream(), frame.link().ref());
      if (!header.previous().equals(tail) && frame.isIntact(token)) {
        damage(header.stream(), header.previous().number(), "is missing or was replaced");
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
        case GAP -> Problems.read(frame.content());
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
    Registration row = registry.get(header.subscription());
    CursorTable.Row cursor = cursors.get(header.subscription());
    return header.kind() == FrameKind.SNAPSHOT
        && (row == null
            || row.phase() == Registration.Phase.DROPPED
            || (cursor != null
                && cursor.released() != null
                && cursor.released().releasedFrame() >= header.number()));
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
        damage(covered.stream(), number, "is missing or was replaced");
      }
    }
    sinceAck.forEach(each -> damage(each.stream(), each.frame().number(), "is covered by no ACK"));
    sinceAck.clear();
    anchored = true;
  }

  private boolean isBelowFloor(long stream, long number) {
    Chain chain = chains.get(stream);
    return chain != null && number <= chain.floor().number();
  }

  private void damage(long stream, long frame, String what) {
    findings.frame(stream, frame, "Frame " + frame + " " + what + ".");
  }
}
