package io.sharedcapture.source.internal;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Registration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts where a {@link Member} stands into the host's words.
 *
 * @param trouble what it is being retried for
 * @param pause why no rows follow its cursor
 * @param staleness why its sink is owed a load
 */
record MemberStatus(
    Member member,
    @Nullable Registration row,
    @Nullable Bookmark cursor,
    @Nullable Problem stop,
    @Nullable Problem trouble,
    @Nullable Problem pause,
    @Nullable Problem staleness) {
  ConsumerStatus get() {
    Standing standing = member.standing();
    if (standing == Standing.GONE || (row != null && !row.hasStarted() && !row.isLive())) {
      Problem refusal = standing == Standing.GONE ? null : member.row().problem();
      return status(
          State.STOPPED, refusal != null ? refusal : Intents.unknown(member.name).problem());
    } else if (standing == Standing.ENDED) {
      return status(
          State.ENDED, member.cursor().loading() ? Failures.loadCutShort(member.name) : null);
    } else if (standing == Standing.STOPPED) {
      return stopped(Objects.requireNonNull(stop));
    } else if (trouble != null) {
      return status(State.RETRYING, trouble);
    } else if (standing == Standing.STANDBY) {
      return status(State.STANDBY, null);
    } else if (stop != null && member.isOvertaken()) {
      return status(State.RELOADING, stop);
    } else if (pause != null) {
      return status(State.STOPPED, pause);
    } else if (staleness != null && member.refusedReload() == null) {
      return status(State.RELOADING, staleness);
    }
    return cursor == null ? status(State.STARTING, null) : reading(cursor, member.row());
  }

  private ConsumerStatus reading(Bookmark at, Registration subscription) {
    if (!subscription.hasStarted() || at.position() < subscription.range().startPosition()) {
      return status(
          member.isOwnCursor() && at.generation() < subscription.generation()
              ? State.RELOADING
              : State.STARTING,
          null);
    } else if (subscription.isParked()) {
      return status(State.CATCHING_UP, null);
    }
    // A load that is held goes on by itself, unless the table or a grant has to be mended.
    Problem held = at.loading() && subscription.isCapturing() ? member.refusedReload() : null;
    if (held == null) {
      return status(at.loading() ? State.LOADING : State.STREAMING, null);
    }
    return status(Failures.passesByItself(held) ? State.RETRYING : State.STOPPED, held);
  }

  private ConsumerStatus stopped(Problem why) {
    Problem refusal = member.refusedReload();
    if (member.isOvertaken() || (refusal == null && member.expectsReload())) {
      return status(State.RELOADING, why);
    } else if (member.isAtGap() && !member.row().isLive()) {
      String remedy =
          "All before the gap is delivered, and the subscription has ended. Resume it for any changes that follow, or drop it.";
      return status(State.STOPPED, new Problem(Reason.GAP, why.detail(), remedy));
    }
    return status(State.STOPPED, refusal != null && member.isAtGap() ? refusal : why);
  }

  private ConsumerStatus status(State state, @Nullable Problem problem) {
    return new ConsumerStatus(member.name, state, Optional.ofNullable(problem));
  }
}
