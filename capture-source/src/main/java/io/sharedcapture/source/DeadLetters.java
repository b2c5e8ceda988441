package io.sharedcapture.source;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a consumer does with a change that its sink keeps failing on: it hands the change over with
 * the error, puts that on record among the {@linkplain
 * io.sharedcapture.store.CaptureStore#skippedChanges skipped changes}, and goes on. Make one with
 * {@link #to}: the constructor may gain components.
 *
 * <p>Two guards keep an outage from draining everything into the dead letters: {@link #when} and
 * {@link #atMostInARow}. A change that they hold back is retried as if there were no such policy.
 *
 * @param handler keeps the dead letters
 * @param attempts how often a change must fail first, unless the {@link Retries} allow fewer
 * @param mostInARow how many changes of one subscription may be dead letters with no success
 *     between
 * @param blamesChange whether an error can be the change's own fault
 */
public record DeadLetters(
    Handler handler, int attempts, int mostInARow, Predicate<Exception> blamesChange) {
  private static final List<Class<? extends Exception>> OUTAGES =
      List.of(
          SocketException.class,
          UnknownHostException.class,
          InterruptedIOException.class,
          ClosedChannelException.class,
          SQLTransientException.class,
          SQLRecoverableException.class);

  /**
   * The SQL states of a lost connection, a read-only server, a deadlock, a full disk, a shutdown.
   */
  private static final String OUTAGE_STATES = "(08|25|40|53|57).*";

  private static final int MOST_CAUSES = 20;

  /** Keeps dead letters. */
  @FunctionalInterface
  public interface Handler {
    /**
     * Keeps a change durably. If this throws, the change is not passed, and is tried again. After a
     * crash it can be given a change twice.
     */
    void handle(Change change, Exception error) throws Exception;
  }

  public DeadLetters {
    required(handler, "dead-letter handler");
    required(blamesChange, "test of errors");
    if (attempts < 1 || mostInARow < 1) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The attempts or the dead letters in a row are fewer than 1.",
          "Raise them.");
    }
  }

  /**
   * Gives a change 5 attempts, and passes at most 3 in a row. It blames the change for any error
   * but a lost connection, a timeout or a passing SQL error, also among the error's causes.
   */
  public static DeadLetters to(Handler handler) {
    return new DeadLetters(handler, 5, 3, error -> !isOutage(error));
  }

  /** Says how often a change must fail. The pauses between are those of the {@link Retries}. */
  public DeadLetters afterAttempts(int count) {
    return new DeadLetters(handler, count, mostInARow, blamesChange);
  }

  /** Says after how many dead letters in a row further failures are taken for an outage. */
  public DeadLetters atMostInARow(int count) {
    return new DeadLetters(handler, attempts, count, blamesChange);
  }

  /** Says which errors are the change's own, in place of the default. */
  public DeadLetters when(Predicate<Exception> isBadChange) {
    return new DeadLetters(handler, attempts, mostInARow, isBadChange);
  }

  private static boolean isOutage(Exception error) {
    return Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(MOST_CAUSES)
        .anyMatch(
            cause ->
                OUTAGES.stream().anyMatch(type -> type.isInstance(cause))
                    || cause.getClass().getSimpleName().endsWith("TimeoutException")
                    || (cause instanceof SQLException sql
                        && (SqlErrors.isReadOnly(sql)
                            || SqlErrors.isOutOfSpace(sql)
                            || String.valueOf(sql.getSQLState()).matches(OUTAGE_STATES))));
  }
}
