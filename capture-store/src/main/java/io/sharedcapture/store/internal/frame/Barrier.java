package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;

/**
 * The content of a BARRIER frame.
 *
 * @param operation the id of the request that it answers; 0 at the end of a load
 * @param estimatedRows the source's estimate, where a load starts
 * @param tableGone whether, at a stop, the source had no table of the name
 */
public record Barrier(
    Kind kind, long operation, int generation, long estimatedRows, boolean tableGone) {
  /** Which boundary it is. */
  public enum Kind {
    START,
    START_LOAD,
    LOADED,
    STOP
  }

  public ByteWriter write() {
    return new ByteWriter()
        .text(kind.name())
        .varint(operation)
        .varint(generation)
        .varint(estimatedRows)
        .bool(tableGone);
  }

  public static Barrier read(ByteReader in) {
    return new Barrier(
        in.constant(Kind.class), in.varint(), (int) in.varint(), in.varint(), in.bool());
  }
}
