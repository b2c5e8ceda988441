package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.internal.binlog.DumpException;
import io.sharedcapture.core.internal.binlog.DumpReader;
import io.sharedcapture.core.internal.server.SourceChecks;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.io.IOException;
import java.sql.SQLException;

/** Puts whatever ended a term into words for the host. */
record Endings(StartUp startUp) {

  /** Before the first event, a binlog that cannot be sent is one that is not there any more. */
  Throwable explain(Throwable end, boolean hasRead) {
    return end instanceof DumpException dump && dump.isUnreadableBinlog() && !hasRead
        ? DumpReader.lost(
            "The source cannot send its binlog from the resume point: " + dump.getMessage())
        : end;
  }

  CaptureException toFailure(Throwable end) {
    if (Heap.ranOut(end)) {
      return new CaptureException(Heap.tooSmallFor("What the reader must hold"), end);
    }
    for (Throwable cause = end; cause != null; cause = cause.getCause()) {
      if (cause instanceof CaptureException known) {
        return known;
      } else if (cause instanceof DumpException dump && dump.isServerIdClash()) {
        return new CaptureException(
            SourceChecks.serverIdClash(startUp.settings().serverId()), dump);
      } else if (cause instanceof IOException || cause instanceof SQLException) {
        return startUp.source().failure((Exception) cause);
      } else if (cause instanceof MalformedBytesException) {
        return new CaptureException(
            Reason.UNKNOWN_EVENT,
            "The binlog cannot be understood: "
                + cause.getMessage()
                + ". All before that is stored.",
            "Upgrade the library if the server is newer than it, or accept the gap.",
            cause);
      }
    }
    return new CaptureException(
        Reason.INTERNAL,
        "The reader failed, with " + end.getClass().getSimpleName() + ".",
        "It starts again from the resume point. The log has the exception.",
        end);
  }

  static Health healthAfter(Reason reason) {
    return switch (reason) {
      case SOURCE_UNAVAILABLE, STORE_UNAVAILABLE, OWNED_ELSEWHERE, OUT_OF_MEMORY, INTERNAL ->
          Health.RECONNECTING;
      default -> Health.REFUSED;
    };
  }
}
