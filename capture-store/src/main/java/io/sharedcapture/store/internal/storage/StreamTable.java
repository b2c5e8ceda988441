package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.internal.state.Chain;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The two ends of each chain of frames. */
public interface StreamTable {
  Map<Long, Chain> all();

  Map<Long, Chain> find(Collection<Long> ids);

  /** Returns the streams that have got frames after a number. */
  List<Chain> movedAfter(long frame);

  /** Returns the first frame above the floor of each table's stream that has one. */
  Map<Long, Long> firstFrames();

  /** Returns, by stream, the heads that lie above their floors and have no frame. */
  Map<Long, Long> missingHeads();

  /**
   * Returns some streams that are pruned to a head before a frame, and have no subscription and no
   * fork.
   */
  List<Long> unreferenced(long before);

  void save(Collection<Chain> chains);

  void delete(long id);

  default Optional<Chain> find(long id) {
    return Optional.ofNullable(find(List.of(id)).get(id));
  }
}
