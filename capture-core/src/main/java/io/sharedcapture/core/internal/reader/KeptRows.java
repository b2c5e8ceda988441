package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteWriter;

/**
 * What is left of a chunk when its window closes. It is compressed with its batch, so the next
 * chunk is read meanwhile.
 */
record KeptRows(
    long stream,
    long subscription,
    Commit commit,
    ByteWriter content,
    int rows,
    byte[] resumeToken) {

  Draft toDraft() {
    return new Draft(
        stream,
        commit.firstPosition(),
        commit.firstPosition() + commit.positions() - 1,
        Draft.transactionOnly(commit),
        new Draft.Chunk(subscription, Piece.of(RandomIds.next(), content), rows, resumeToken));
  }
}
