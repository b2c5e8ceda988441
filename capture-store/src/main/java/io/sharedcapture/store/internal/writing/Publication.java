package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.state.StartOverException;
import io.sharedcapture.store.internal.storage.PieceTable;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.store.internal.threads.RecentCommits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The writes of one step of the resume point: frames, the subscription states that they change, the
 * ACK and the resume point itself. The caller commits them as one.
 *
 * @param root the row that the step follows
 * @param next that row after the step
 * @param chains the chains that get frames, after the step
 */
record Publication(
    LogCommit.Advance advance, Root root, Root next, List<Frame> frames, Map<Long, Chain> chains) {
  /** Returns the streams that a step gives frames to. */
  static Set<Long> streamsOf(LogCommit.Advance advance) {
    Set<Long> streams = new HashSet<>(Set.of(Chain.ACKS));
    advance.drafts().forEach(draft -> streams.add(draft.stream()));
    return streams;
  }

  /** Works out a step from the chains of its streams, which it moves on. It writes nothing. */
  static Publication plan(Root root, Map<Long, Chain> chains, LogCommit.Advance advance) {
    List<Frame> frames = Chaining.chain(root, chains, advance);
    long logBytes = root.logBytes();
    for (Frame frame : frames) {
      logBytes += frame.header().size();
    }
    Root next =
        root.advancedTo(
            advance.resumePoint(),
            root.headFrame() + frames.size(),
            advance.headPosition(),
            logBytes);
    return new Publication(advance, root, next, frames, chains);
  }

  /** Writes a step after a root row that the caller has locked. */
  static Publication write(Tables tables, Root root, LogCommit.Advance advance) {
    Publication step = plan(root, tables.streams().find(streamsOf(advance)), advance);
    tables.root().advanceLocked(root, step.next);
    step.writeBelowRoot(tables);
    return step;
  }

  /** Writes the step and returns true, unless the log is not as it was planned for. */
  boolean writeIfCurrent(Tables tables) {
    boolean current = tables.root().advance(root, next);
    if (current) {
      writeBelowRoot(tables);
    }
    return current;
  }

  private void writeBelowRoot(Tables tables) {
    tables.frames().insert(frames);
    tables.streams().save(chains.values());
    writePieces(tables);
    advance.parked().forEach(tables.parking()::move);
    if (changesRegistry()) {
      writeRegistry(tables);
    }
  }

  boolean changesRegistry() {
    return advance.drafts().stream()
        .anyMatch(draft -> draft.subscription() != 0 || haltsStream(draft));
  }

  RecentCommits.Stored stored() {
    Map<Long, byte[]> chunks = new HashMap<>();
    List<Frame> ready = new ArrayList<>(frames);
    for (int i = 0; i < advance.drafts().size(); i++) {
      Draft.Content content = advance.drafts().get(i).content();
      if (content instanceof Draft.Chunk chunk) {
        chunks.put(chunk.piece().ref().id(), chunk.piece().payload());
      } else if (content instanceof Draft.Groups groups) {
        ready.set(i, new Frame(frames.get(i).link(), frames.get(i).payload(), groups.unpacked()));
      }
    }
    return new RecentCommits.Stored(root.epoch(), ready, chunks);
  }

  private static boolean haltsStream(Draft draft) {
    return draft.content() instanceof Draft.Suspension || draft.content() instanceof Draft.Pause;
  }

  private void writePieces(Tables tables) {
    List<PieceTable.Placed> chunks = new ArrayList<>();
    List<Long> published = new ArrayList<>();
    for (int i = 0; i < advance.drafts().size(); i++) {
      FrameHeader header = frames.get(i).header();
      if (advance.drafts().get(i).content() instanceof Draft.Chunk chunk) {
        chunks.add(new PieceTable.Placed(chunk.piece(), chunk.subscription(), header.number()));
      } else if (header.piece() != null) {
        published.add(header.piece().id());
      }
    }
    tables.pieces().insert(chunks);
    if (tables.staging().unstage(published) != published.size()) {
      throw new StartOverException("a staged piece is gone");
    }
    tables.staging().discard(advance.discarded());
    tables.staging().forget(advance.decided());
    tables.staging().prepare(advance.prepared());
  }

  private void writeRegistry(Tables tables) {
    Set<Long> subscriptions = new HashSet<>();
    Set<Long> gapped = new HashSet<>();
    for (Draft draft : advance.drafts()) {
      if (haltsStream(draft)) {
        gapped.add(draft.stream());
      } else if (draft.subscription() != 0) {
        subscriptions.add(draft.subscription());
      }
    }
    List<Registration> concerned = new ArrayList<>(tables.subscriptions().find(subscriptions));
    concerned.addAll(tables.subscriptions().onStreams(gapped));
    RegistryEffects effects = RegistryEffects.of(concerned, advance.drafts(), frames);
    tables.subscriptions().save(effects.changed(), tables.root().nextRegistryVersion(root));
    tables.cursors().createIfMissing(effects.firstCursors());
  }
}
