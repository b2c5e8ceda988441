package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;

/**
 * Rows that are stored apart from their frame: so that a large transaction can be stored before it
 * commits, and a chunk can go as soon as its one subscription has read it.
 */
public record Piece(PieceRef ref, byte[] payload) {
  public static Piece of(long id, ByteWriter content) {
    byte[] payload = Payloads.pack(content);
    return new Piece(new PieceRef(id, payload.length, Digest.of(payload)), payload);
  }
}
