package io.sharedcapture.source.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.source.DeadLetters;
import io.sharedcapture.source.Retries;
import io.sharedcapture.store.internal.reading.ReadAccess;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies one consumer's {@link DeadLetters}. */
final class DeadLetterBox {
  private static final Logger LOG = LoggerFactory.getLogger(DeadLetterBox.class);

  /** A subscription's dead letters since its last success, and the version of the last of them. */
  private record Run(long length, long lastVersion) {}

  private final ReadAccess store;
  private final DeadLetters policy;
  private final Retries retries;
  private final Map<String, Run> runs = new HashMap<>();

  DeadLetterBox(ReadAccess store, DeadLetters policy, Retries retries) {
    this.store = store;
    this.policy = policy;
    this.retries = retries;
  }

  boolean blames(Exception error) {
    return policy.blamesChange().test(error);
  }

  boolean isSpent(int attempts) {
    return attempts >= policy.attempts() || attempts > retries.limit();
  }

  /** A change that a target has undone and takes again says nothing new of the target. */
  void succeeded(Change change) {
    Run run = runs.get(change.subscription());
    if (run == null || (run.length() > 0 && change.version() > run.lastVersion())) {
      runs.put(change.subscription(), new Run(0, 0));
    }
  }

  boolean hasRoom(Member member, Change change) {
    return run(member, change).length() < policy.mostInARow();
  }

  /** Hands a change over, and then puts it on record, which keeps it from the sink from then on. */
  void take(Member member, Change change, Exception error, int attempts) {
    if (!store.stillHolds(List.of(member.id))) {
      throw new Sifter.AgainException();
    }
    try {
      policy.handler().handle(change, error);
    } catch (Exception e) {
      throw new Failures.SinkException(
          "on version " + change.version() + ", and then so did the dead-letter handler",
          List.of(member),
          e);
    }
    String note = "A dead letter. Attempt " + attempts + " failed with " + Failures.describe(error);
    store.recordJump(member.row(), change.version(), note);
    LOG.warn("Subscription {} passed version {}. {}", member.name, change.version(), note);
    runs.put(member.name, new Run(run(member, change).length() + 1, change.version()));
  }

  /**
   * Until the sink has taken something, the record tells: restarts must not drain an outage either.
   */
  private Run run(Member member, Change change) {
    return runs.computeIfAbsent(
        member.name,
        name ->
            new Run(
                member.scanStart().skips().stream()
                    .filter(
                        version ->
                            version >= member.cursor().position() && version < change.version())
                    .count(),
                change.version() - 1));
  }
}
