package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.frame.Ack;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.Payloads;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.state.StartOverException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns one commit's drafts into frames: numbers them, links them and seals them with an ACK. */
final class Chaining {
  private final Root root;
  private final Map<Long, Chain> chains;
  private final List<Frame> frames = new ArrayList<>();

  private Chaining(Root root, Map<Long, Chain> chains) {
    this.root = root;
    this.chains = chains;
  }

  /**
   * Returns a frame for each draft, in their order, and then the ACK frame.
   *
   * @param chains the chains of the drafts' streams and of the ACKs, which this call moves on
   */
  public static List<Frame> chain(Root root, Map<Long, Chain> chains, LogCommit.Advance advance) {
    Chaining chaining = new Chaining(root, chains);
    List<Ack.Covered> covered = new ArrayList<>();
    for (Draft draft : advance.drafts()) {
      covered.add(new Ack.Covered(draft.stream(), chaining.append(draft).ref()));
    }
    Ack ack = new Ack(advance.resumePoint(), advance.preparedCount(), covered);
    chaining.appendAck(Payloads.pack(ack.write()), advance.headPosition());
    return chaining.frames;
  }

  private Link append(Draft draft) {
    Chain chain = chains.get(draft.stream());
    if (chain == null) {
      // A stream is named after the position of its first frame.
      if (draft.stream() != draft.firstPosition()) {
        throw new StartOverException("stream " + draft.stream() + " is gone");
      }
      chain = Chain.empty(draft.stream());
    }
    long changes = draft.content() instanceof Draft.Groups groups ? groups.changes() : 0;
    FrameHeader header =
        new FrameHeader(
            nextNumber(),
            chain.stream(),
            draft.kind(),
            chain.head(),
            chain.headSchema(),
            draft.subscription(),
            draft.firstPosition(),
            draft.lastPosition(),
            chain.changes() + changes,
            root.now(),
            draft.payload().length,
            draft.piece());
    return seal(chain, header, draft.payload());
  }

  /** An ACK takes no position: its range is the empty one after the head. */
  private void appendAck(byte[] payload, long headPosition) {
    Chain chain = chains.getOrDefault(Chain.ACKS, Chain.empty(Chain.ACKS));
    FrameHeader header =
        new FrameHeader(
            nextNumber(),
            Chain.ACKS,
            FrameKind.ACK,
            chain.head(),
            0,
            0,
            headPosition + 1,
            headPosition,
            0,
            root.now(),
            payload.length,
            null);
    seal(chain, header, payload);
  }

  private Link seal(Chain chain, FrameHeader header, byte[] payload) {
    Link link = new Link(header, header.digest(root.token(), payload));
    frames.add(new Frame(link, payload));
    chains.put(chain.stream(), chain.extendedBy(link));
    return link;
  }

  private long nextNumber() {
    return root.headFrame() + frames.size() + 1;
  }
}
