package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.internal.frame.Piece;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Rows that lie outside their frames. */
public interface PieceTable {
  /** A piece to store; a load's chunk names its subscription and frame. */
  record Placed(Piece piece, long subscription, long frame) {}

  Map<Long, byte[]> payloads(Collection<Long> ids);

  /** Returns the bytes of a load's chunks that its consumer has not released. */
  long unreadChunkBytes(long subscription);

  void insert(List<Placed> pieces);

  /** Deletes pieces, and returns the bytes of those that were still there. */
  long delete(Collection<Long> ids);

  /** Returns the frame of the oldest chunk of each subscription that has one. */
  Map<Long, Long> oldestChunks();

  /** Returns the ids of a subscription's oldest chunks, up to a frame. */
  List<Long> chunksUpTo(long subscription, long frame, int limit);
}
