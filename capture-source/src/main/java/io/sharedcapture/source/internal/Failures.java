package io.sharedcapture.source.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.Heap;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/**
 * Words for what stops a consumer. They are stored, so they quote no message that may hold data.
 */
final class Failures {
  /** The sink, or its target, has failed. */
  static final class SinkException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Collection<Member> members;

    SinkException(String work, Collection<Member> members, Throwable cause) {
      super("The sink failed " + work + ", with " + describe(cause), cause);
      this.members = members;
    }

    /** Returns the subscriptions that the failed work was for. */
    Collection<Member> members() {
      return members;
    }

    Problem whileRetrying() {
      return new Problem(
          Reason.SINK_FAILED,
          String.valueOf(getMessage()),
          "It is being retried. The log has the exception.");
    }

    Problem withRetriesSpent() {
      return new Problem(
          Reason.SINK_FAILED,
          String.valueOf(getMessage()),
          "Its retries are spent. Mend the cause and resume the subscription, or skip the change.");
    }
  }

  private Failures() {}

  static String writing(List<Change> changes) {
    return changes.isEmpty()
        ? "to move its cursor"
        : "on versions "
            + changes.get(0).version()
            + " to "
            + changes.get(changes.size() - 1).version();
  }

  static CaptureException ofCheckpoint(String subscription, Exception cause) {
    return new CaptureException(
        Reason.CHECKPOINT_REFUSED,
        "The checkpoint of " + subscription + " failed, with " + describe(cause),
        "The consumer waits, and tries it again. The log has the exception.",
        cause);
  }

  static Problem ofConsumer(Throwable cause) {
    if (Heap.ranOut(cause)) {
      return Heap.tooSmallFor("What the consumer must hold");
    }
    return cause instanceof CaptureException known
        ? known.problem()
        : new Problem(
            Reason.INTERNAL,
            "The consumer failed, with " + describe(cause),
            "It starts again. The log has the exception.");
  }

  static Problem loadingAfter(TableEvent.Stale event) {
    return new Problem(Reason.GAP, event.cause(), "Nothing is needed: its rows are loaded again.");
  }

  static Problem staleWithoutLoad(String subscription) {
    return new Problem(
        Reason.GAP,
        "The sink of "
            + subscription
            + " has rows that are out of date, and the subscription is for changes only.",
        "Reload the subscription.");
  }

  static String passed(Problem loss) {
    return "A load made up for lost changes. " + loss.detail() + " [" + loss.reason() + "]";
  }

  static Problem stalled(String call, Duration limit) {
    return new Problem(
        Reason.SINK_FAILED,
        call + " has not returned in " + limit.toMillis() + " ms, and the consumer waits for it.",
        "Look at what the thread shared-capture-consumer waits for. Nothing is lost.");
  }

  static Problem namesakeDropped(String subscription) {
    return new Problem(
        Reason.CURSOR_MISMATCH,
        "The sink has not read an earlier subscription named " + subscription + " to its end.",
        "Nothing is needed: the table is loaded again.");
  }

  static Problem loadCutShort(String subscription) {
    return new Problem(
        Reason.CANCELLED,
        "Subscription "
            + subscription
            + " ended before its load did, so its sink has only some of the rows.",
        "Subscribe again to get them all, or drop it.");
  }

  /** Returns whether what holds a load back needs no person. */
  static boolean passesByItself(Problem held) {
    return Set.of(
            Reason.LOAD_DELAYED, Reason.SOURCE_BUSY, Reason.SOURCE_UNAVAILABLE, Reason.BUDGET_SPENT)
        .contains(held.reason());
  }

  static String jump(Move.Jump jump) {
    return "All between a stop and this version, where "
        + (jump.to().ended() ? "the subscription ends" : "a reload begins")
        + ", was passed over. The stop: "
        + jump.past().detail()
        + " ["
        + jump.past().reason()
        + "]";
  }

  static String describe(Throwable cause) {
    if (Heap.ranOut(cause)) {
      return "an OutOfMemoryError in " + Heap.name() + ".";
    }
    if (cause instanceof CaptureException own) {
      return own.reason() + ": " + own.problem().detail();
    }
    String name = cause.getClass().getSimpleName();
    return cause instanceof SQLException sql
        ? name + " (SQL state " + sql.getSQLState() + ", error " + sql.getErrorCode() + ")."
        : name + ".";
  }
}
