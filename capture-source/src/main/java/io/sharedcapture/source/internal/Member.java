package io.sharedcapture.source.internal;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.registry.Registration;
import io.sharedcapture.store.internal.scan.Bookmark;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One subscription, as its runner's thread knows it. */
final class Member {
  /** Where a member stands with its runner. */
  enum Standing {
    /** Its claim and its cursor have yet to be established. */
    OUTSIDE,
    STANDBY,
    READING,
    STOPPED,
    ENDED
  }

  final long id;
  final String name;

  /** Null until it is read, and once it is dropped. */
  @Nullable Registration row;

  Standing standing = Standing.OUTSIDE;
  boolean gone;

  /** Whether it reads with the others, rather than catching up with them. */
  boolean merged;

  /** The durable place, which is null until it is known or if it is not a cursor at all. */
  @Nullable Bookmark cursor;

  /** The text that the target or the checkpoint holds. */
  String committed = "";

  int releasedGeneration = Integer.MAX_VALUE;
  Set<Long> skips = Set.of();

  /** The place at which an operator has resumed it, just before one schema change. */
  @Nullable Bookmark passesHoldAt;

  /** It has stopped, and goes on from a reload's start once it has found its place again. */
  boolean jumps;

  @Nullable Problem stop;
  @Nullable Problem trouble;

  /** The problem that its row in the store shows. */
  @Nullable Problem recorded;

  Member(Subscription subscription) {
    this.id = subscription.id();
    this.name = subscription.name();
  }

  Registration row() {
    return Objects.requireNonNull(row);
  }

  Bookmark cursor() {
    return Objects.requireNonNull(cursor);
  }

  boolean isAdmissible() {
    return (standing == Standing.OUTSIDE || standing == Standing.STANDBY)
        && row != null
        && row.hasStarted();
  }

  /** Returns whether a reload has made a new start that it has not reached. */
  boolean hasNewStart() {
    if (row == null || !row.hasStarted()) {
      return false;
    }
    boolean own = cursor != null && cursor.subscription() == id;
    return row.generation()
        > (own ? Math.min(releasedGeneration, cursor().generation()) : releasedGeneration);
  }

  /** Returns whether it is suspended with no reload pending, and none refused unless retrying. */
  boolean awaitsReloadRequest(boolean retrying) {
    Problem problem = row().problem();
    return row().toSubscription().state() == Subscription.State.SUSPENDED
        && (retrying || problem == null || problem.reason() == Reason.GAP);
  }

  boolean isAtGap() {
    return standing == Standing.STOPPED && stop != null && stop.reason() == Reason.GAP;
  }

  ConsumerStatus status(boolean follows) {
    if (gone) {
      return status(State.STOPPED, Intents.unknown(name).problem());
    } else if (row != null && !row.hasStarted() && !row.isLive()) {
      return status(
          State.STOPPED, row.problem() != null ? row.problem() : Intents.unknown(name).problem());
    } else if (standing == Standing.STOPPED) {
      return stopped(follows);
    } else if (standing == Standing.ENDED) {
      return status(State.ENDED, null);
    } else if (trouble != null) {
      return status(State.RETRYING, trouble);
    } else if (standing == Standing.STANDBY) {
      return status(State.STANDBY, null);
    } else if (cursor == null
        || row == null
        || !row.hasStarted()
        || cursor.position() < row.range().startPosition()) {
      return status(State.STARTING, null);
    }
    if (cursor.loading()) {
      return loading(row.isCapturing() ? row.problem() : null);
    }
    return status(State.STREAMING, null);
  }

  /** A load that is held goes on by itself, unless the table or a grant has to be mended. */
  private ConsumerStatus loading(@Nullable Problem held) {
    if (held == null) {
      return status(State.LOADING, null);
    }
    boolean passes =
        held.reason() == Reason.LOAD_DELAYED || held.reason() == Reason.SOURCE_UNAVAILABLE;
    return status(passes ? State.RETRYING : State.STOPPED, held);
  }

  private ConsumerStatus stopped(boolean follows) {
    Problem refusal =
        row().problem() == null || row().problem().reason() == Reason.GAP ? null : row().problem();
    boolean asked = row().operation().kind() == Registration.Operation.Kind.RELOAD;
    if (hasNewStart() || (refusal == null && (asked || (follows && isAtGap() && row().isLive())))) {
      return status(State.RELOADING, stop);
    }
    if (stop != null && isAtGap() && !row().isLive()) {
      String remedy = "All before the gap is delivered, and the subscription has ended. Drop it.";
      return status(State.STOPPED, new Problem(Reason.GAP, stop.detail(), remedy));
    }
    return status(State.STOPPED, refusal != null && isAtGap() ? refusal : stop);
  }

  private ConsumerStatus status(State state, @Nullable Problem problem) {
    return new ConsumerStatus(name, state, Optional.ofNullable(problem));
  }
}
