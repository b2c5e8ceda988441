package io.sharedcapture.store.internal.frame;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.List;

/**
 * The content of an ACK frame: the proof that everything before a resume point is in the log.
 *
 * @param prepared how many XA transactions are prepared and undecided there
 * @param covered every frame since the previous ACK
 */
public record Ack(ResumePoint resumePoint, long prepared, List<Covered> covered) {
  /** A frame that the ACK vouches for. */
  public record Covered(long stream, FrameRef frame) {}

  public ByteWriter write() {
    ByteWriter out = new ByteWriter();
    resumePoint.write(out);
    return out.varint(prepared)
        .list(covered, each -> each.frame().write(out.varint(each.stream())));
  }

  public static Ack read(ByteReader in) {
    return new Ack(
        ResumePoint.read(in),
        in.varint(),
        in.list(() -> new Covered(in.varint(), FrameRef.read(in))));
  }
}
