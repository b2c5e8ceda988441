package io.sharedcapture.testkit.matrix;

import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.Request;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The protocol's steps, as the statements that a proxy sees. */
final class Requests {
  /** Asks for a start's place, under its table's lock. */
  static final Request START_PLACE =
      Request.matching("^SHOW (BINARY LOG|MASTER) STATUS")
          .after(Request.containing("SELECT 1 FROM (SELECT * FROM"));

  /** Waits for the source to commit what was read, as a loader does once its window is open. */
  static final Request VISIBILITY =
      Request.matching("WAIT_FOR_EXECUTED_GTID_SET|Ongoing_anonymous");

  /** Begins to ask for the place at which a chunk's window closes. */
  static final Request CHUNK_END = Request.containing("UTC_TIMESTAMP(6)").alone();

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
}
