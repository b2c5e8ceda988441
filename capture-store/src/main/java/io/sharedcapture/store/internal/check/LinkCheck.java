package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.internal.frame.Ack;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.values.internal.Parts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Checks that nothing is missing from a store: the resume point's proof, each stream's head, the
 * sealed schemas and the registry. Its time does not grow with the log: {@link ChainCheck} has the
 * rest.
 */
record LinkCheck(Tables tables, Findings findings) {

  /** Returns the state to resume from, which is only of use if nothing was found. */
  Optional<LogState> run() {
    Optional<Root> root = tables.root().find();
    Map<Long, Chain> chains = tables.streams().all();
    tables.streams().missingHeads().forEach(findings::missing);
    List<Registration> registry = new RegistryCheck(tables, findings).run(chains);
    if (root.isEmpty()) {
      if (!chains.isEmpty() || !registry.isEmpty()) {
        findings.other("The capture's root row, with its resume point, is missing.");
      }
      return Optional.empty();
    }
    List<LogState.Stream> streams = liveStreams(root.get(), chains, registry);
    List<Prepared> prepared = tables.staging().prepared();
    Optional<Ack> proof = checkResumePoint(root.get(), chains.get(Chain.ACKS));
    if (proof.isPresent()) {
      checkPrepared(proof.get(), prepared);
    }
    return proof.map(ack -> new LogState(root.get(), ack.resumePoint(), streams, prepared));
  }

  private Optional<Ack> checkResumePoint(Root root, @Nullable Chain acks) {
    Frame frame = tables.frames().frames(List.of(root.headFrame())).get(root.headFrame());
    if (frame == null
        || acks == null
        || !frame.link().ref().equals(acks.head())
        || !frame.isIntact(root.token())) {
      findings.frame(
          Chain.ACKS,
          root.headFrame(),
          "The ACK frame "
              + root.headFrame()
              + ", which proves the resume point, is missing or altered.");
      return Optional.empty();
    }
    Ack ack = Ack.read(frame.content());
    if (root.resumePoint() == null) {
      findings.other("The resume point is missing.");
    } else if (!Arrays.equals(root.resumePoint(), ack.resumePoint().toBytes())
        || root.headPosition() != frame.header().lastPosition()) {
      findings.other("The resume point is not the one that its ACK frame proves.");
    } else if (!root.sourceUuid().equals(ack.resumePoint().serverUuid())) {
      findings.other("The store's record of its source is not the one that its ACK frame proves.");
    }
    return Optional.of(ack);
  }

  private void checkPrepared(Ack ack, List<Prepared> prepared) {
    Set<Long> staged = new HashSet<>(tables.staging().stagedPieces());
    boolean whole =
        prepared.stream()
            .flatMap(xa -> xa.parts().stream())
            .allMatch(part -> staged.contains(part.piece().id()));
    if (prepared.size() != ack.prepared() || !whole) {
      findings.other("A prepared XA transaction, or some of its rows, is missing or altered.");
    }
  }

  private List<LogState.Stream> liveStreams(
      Root root, Map<Long, Chain> chains, List<Registration> registry) {
    Map<Long, List<Registration>> live = new HashMap<>();
    registry.stream()
        .filter(row -> row.isLive() && row.hasStarted() && !row.isParked())
        .forEach(
            row ->
                live.computeIfAbsent(row.range().stream(), stream -> new ArrayList<>(1)).add(row));
    Map<Long, Chain> bySchema = new TreeMap<>();
    for (Chain chain : chains.values()) {
      bySchema.put(chain.floorSchema(), chain);
      bySchema.put(chain.headSchema(), chain);
    }
    bySchema.remove(0L);
    List<LogState.Stream> streams = new ArrayList<>();
    for (List<Long> numbers : Parts.of(bySchema.keySet())) {
      Map<Long, Frame> frames = tables.frames().frames(numbers);
      for (long number : numbers) {
        Frame frame = frames.get(number);
        Chain chain = Objects.requireNonNull(bySchema.get(number));
        List<Registration> subscriptions = live.get(chain.stream());
        if (frame == null
            || frame.header().kind() != FrameKind.SCHEMA
            || !frame.isIntact(root.token())) {
          findings.frame(
              chain.stream(),
              number,
              "A table's definition in frame " + number + " is missing or altered.");
        } else if (subscriptions != null && number == chain.headSchema()) {
          streams.add(
              new LogState.Stream(chain.stream(), SchemaSeal.read(frame.content()), subscriptions));
        }
      }
    }
    return streams;
  }
}
