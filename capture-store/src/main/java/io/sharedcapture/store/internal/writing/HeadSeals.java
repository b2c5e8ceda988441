package io.sharedcapture.store.internal.writing;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads the schemas that are in force at the heads of streams. */
final class HeadSeals {

  private HeadSeals() {}

  /** Returns a seal for each chain, in their order. */
  static List<SchemaSeal> of(Tables tables, Root root, List<Chain> chains) {
    Map<Long, Frame> frames =
        tables.frames().frames(chains.stream().map(Chain::headSchema).toList());
    List<SchemaSeal> seals = new ArrayList<>();
    for (Chain chain : chains) {
      Frame frame = frames.get(chain.headSchema());
      if (frame == null || !frame.isIntact(root.token())) {
        throw new CaptureException(
            Problems.damage(
                "A table's definition in frame " + chain.headSchema() + " is missing or altered."),
            null);
      }
      seals.add(SchemaSeal.read(frame.content()));
    }
    return seals;
  }
}
