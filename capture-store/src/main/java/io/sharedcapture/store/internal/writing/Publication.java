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
 * ACK and the resume point itself. The caller holds the root's lock and commits them as one.
 */
record Publication(RecentCommits.Stored stored, boolean registryChanged, long logBytes) {

  static Publication write(Tables tables, Root root, LogCommit.Advance advance) {
    Set<Long> streams = new HashSet<>(Set.of(Chain.ACKS));
    advance.drafts().forEach(draft -> streams.add(draft.stream()));
    Map<Long, Chain> chains = tables.streams().find(streams);
    List<Frame> frames = Chaining.chain(root, chains, advance);

    tables.frames().insert(frames);
    tables.streams().save(chains.values());
    writePieces(tables, advance, frames);
    advance.parked().forEach(tables.parking()::move);
    boolean registryChanged = writeRegistry(tables, root, advance.drafts(), frames);

    long logBytes =
        root.logBytes() + frames.stream().mapToLong(frame -> frame.header().size()).sum();
    long headFrame = root.headFrame() + frames.size();
    tables.root().advance(advance.resumePoint(), headFrame, advance.headPosition(), logBytes);
    Map<Long, byte[]> chunks = new HashMap<>();
    for (Draft draft : advance.drafts()) {
      if (draft.content() instanceof Draft.Chunk chunk) {
        chunks.put(chunk.piece().ref().id(), chunk.piece().payload());
      }
    }
    return new Publication(
        new RecentCommits.Stored(root.epoch(), frames, chunks), registryChanged, logBytes);
  }

  private static void writePieces(Tables tables, LogCommit.Advance advance, List<Frame> frames) {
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

  private static boolean writeRegistry(
      Tables tables, Root root, List<Draft> drafts, List<Frame> frames) {
    Set<Long> subscriptions = new HashSet<>();
    Set<Long> gapped = new HashSet<>();
    for (Draft draft : drafts) {
      if (draft.content() instanceof Draft.Suspension || draft.content() instanceof Draft.Pause) {
        gapped.add(draft.stream());
      } else if (draft.subscription() != 0) {
        subscriptions.add(draft.subscription());
      }
    }
    if (subscriptions.isEmpty() && gapped.isEmpty()) {
      return false;
    }
    List<Registration> concerned = new ArrayList<>(tables.subscriptions().find(subscriptions));
    concerned.addAll(tables.subscriptions().onStreams(gapped));
    RegistryEffects effects = RegistryEffects.of(concerned, drafts, frames);
    tables.subscriptions().save(effects.changed(), tables.root().nextRegistryVersion(root));
    tables.cursors().createIfMissing(effects.firstCursors());
    return true;
  }
}
