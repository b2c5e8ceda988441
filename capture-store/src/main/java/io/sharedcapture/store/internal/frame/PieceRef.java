package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;

/** Names a {@link Piece} and pins its content. */
public record PieceRef(long id, int size, Digest digest) {
  public static PieceRef read(ByteReader in) {
    return new PieceRef(in.varint(), (int) in.varint(), Digest.read(in));
  }

  public void write(ByteWriter out) {
    out.varint(id).varint(size).raw(digest.bytes());
  }
}
