package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import java.util.Collection;
import java.util.List;

/** What the source has not committed: staged pieces and prepared XA transactions. */
public interface StagingTable {
  List<Long> stagedPieces();

  /** Returns the prepared transactions whose records are intact. */
  List<Prepared> prepared();

  void stage(List<Piece> pieces);

  /** Ends pieces' time in staging, and returns how many were there. */
  int unstage(Collection<Long> pieces);

  void discard(Collection<Long> pieces);

  void prepare(Collection<Prepared> transactions);

  void forget(Collection<String> xids);

  void clear();
}
