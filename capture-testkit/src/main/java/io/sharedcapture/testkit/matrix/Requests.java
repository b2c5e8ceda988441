package io.sharedcapture.testkit.matrix;

import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.Request;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The protocol's steps, as the statements that a proxy sees. */
final class Requests {
  static final Request START_MARKER = marker('B');
  static final Request LOW_MARKER = marker('L');
  static final Request HIGH_MARKER = marker('H');
  static final Request RELEASE = Request.containing("UPDATE capture_cursor SET released");
  static final Request AUDIT = Request.containing("INSERT INTO " + Audit.TABLE);

  private Requests() {}

  /** The insert of frames, among them one of this kind. */
  static Request frame(String kind) {
    return Request.containing("INSERT INTO capture_frame").carrying(kind);
  }

  /** Arms several faults for one request. They fire in turn. */
  static List<Fault> inTurn(int count, Supplier<Fault> arm) {
    return Stream.generate(arm).limit(count).toList();
  }

  /** Releases all but the last as they fire, and returns that one once it has. */
  static Fault awaitLast(List<Fault> inTurn) {
    Fault last = inTurn.get(inTurn.size() - 1);
    for (Fault fault : inTurn.subList(0, inTurn.size() - 1)) {
      fault.awaitFired();
      fault.release();
    }
    last.awaitFired();
    return last;
  }

  private static Request marker(char kind) {
    return Request.matching("marker\\) VALUES [^']*x'" + HexFormat.of().toHexDigits((byte) kind));
  }
}
