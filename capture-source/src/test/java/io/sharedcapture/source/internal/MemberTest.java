package io.sharedcapture.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.reading.Seat;
import io.sharedcapture.store.internal.scan.Mending;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.values.internal.bytes.Digest;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MemberTest {
  private static final Problem SINK_FAILED =
      new Problem(Reason.SINK_FAILED, "It failed.", "Mend it.");
  private static final Problem ALTERED =
      new Problem(Reason.SCHEMA_CHANGED, "It was altered.", "Resume it.");
  private static final Problem GAP = new Problem(Reason.GAP, "It has a gap.", "Reload it.");

  private Registration row =
      Registration.pending(SubscriptionRequest.of("orders", "shop.orders").changesOnly(), 1);
  private Member member = new Member(row.id(), "orders", Mending.NEVER, 0);
  private Bookmark start;
  private Bookmark released;
  private CursorRow.Report report;
  private Bookmark rewind;
  private long resumeId;

  @BeforeEach
  void startAndRead() {
    beginGenerationAt(10);
    released = place(20);
  }

  @Test
  void itGoesOnFromTheStoresCursorIfTheSinkKeepsNone() {
    assertThat(admit(null)).isEqualTo(new Move.Stay(released));
    assertThat(member.standing()).isEqualTo(Standing.READING);
    assertThat(state()).isEqualTo(State.STREAMING);
  }

  @Test
  void aSinkThatIsAheadOfTheStoreHasTheStoreFollowIt() {
    assertThat(admit(place(30).toText())).isEqualTo(new Move.Stay(place(30)));
    assertThat(member.standing()).isEqualTo(Standing.MOVING);
  }

  @Test
  void itStandsByWhileAnotherHasTheClaimAndTriesAgainLater() {
    member.claimed(seat(), false, 0);

    assertThat(state()).isEqualTo(State.STANDBY);
    assertThat(member.needsClaim(0)).isFalse();
    assertThat(member.needsClaim(Duration.ofSeconds(1).toNanos())).isTrue();
  }

  @Test
  void aReloadThatCameBeforeAStopDoesNotLeadPastIt() {
    admit(null);
    reloadAt(50);
    stop(SINK_FAILED);

    assertThat(member.standing()).isEqualTo(Standing.STOPPED);
    assertThat(state()).isEqualTo(State.STOPPED);
  }

  @Test
  void aReloadAfterAStopLeadsPastItByAJump() {
    admit(null);
    stop(SINK_FAILED);
    reloadAt(50);

    assertThat(admit(null)).isEqualTo(new Move.Jump(start.fromEarlierGeneration(), SINK_FAILED));
  }

  @Test
  void anotherProcessThatMeetsTheSameStopFollowsThatReloadToo() {
    admit(null);
    stop(SINK_FAILED);
    reloadAt(50);
    member = new Member(row.id(), "orders", Mending.NEVER, 0);

    assertThat(admit(null)).isEqualTo(new Move.Stay(released));
    stop(SINK_FAILED);
    assertThat(admit(null)).isInstanceOf(Move.Jump.class);
  }

  @Test
  void anyReloadLeadsPastAGap() {
    admit(null);
    reloadAt(50);
    stop(GAP);

    assertThat(admit(null)).isEqualTo(new Move.Jump(start.fromEarlierGeneration(), GAP));
  }

  @Test
  void aResumePassesASchemaChangeEvenIfItsStopLeavesTheRecordFirst() {
    admit(null);
    stop(ALTERED);
    resumeId = 7;
    member.see(seat());
    report = null;

    admit(null);
    assertThat(member.wasResumedHere()).isTrue();
  }

  @Test
  void aResumeOfAFailedSinkPassesNoSchemaChange() {
    admit(null);
    stop(SINK_FAILED);
    resumeId = 7;

    admit(null);
    assertThat(member.wasResumedHere()).isFalse();
  }

  @Test
  void aRewindNeverMovesASinkForward() {
    rewind = place(15);

    assertThat(admit(place(12).toText())).isEqualTo(new Move.Rewind(place(12), rewind));
  }

  @Test
  void aSubscriptionThatIsDroppedIsUnknownRatherThanDamaged() {
    admit(null);
    member.see(null);

    assertThat(member.status(null).problem().orElseThrow().reason())
        .isEqualTo(Reason.UNKNOWN_SUBSCRIPTION);
  }

  private Move admit(String sinksCursor) {
    member.claimed(seat(), true, 0);
    Move move = member.plan(seat(), sinksCursor, gap -> Optional.empty()).orElseThrow();
    member.checked(null);
    return move;
  }

  private void stop(Problem why) {
    member.halt(why);
    member.see(seat());
    member.confirmStop(Optional.empty());
    report = new CursorRow.Report(why, member.mark(), false);
    member.followReload();
  }

  private void reloadAt(long number) {
    row = row.intending(Registration.Operation.Kind.RELOAD);
    beginGenerationAt(number);
    member.see(seat());
  }

  private void beginGenerationAt(long number) {
    FrameHeader barrier =
        new FrameHeader(
            number,
            1,
            FrameKind.BARRIER,
            frame(number - 1),
            0,
            row.id(),
            number,
            number,
            0,
            0,
            0,
            null);
    row = row.passing(row.startBarrier(0), barrier);
    start = Bookmark.before(barrier, row.generation());
  }

  private State state() {
    return member.status(null).state();
  }

  private Seat seat() {
    return new Seat(
        row, new CursorRow(row.id(), released, rewind, resumeId, 1, report, true), Set.of(), start);
  }

  private Bookmark place(long number) {
    return new Bookmark(row.id(), 1, frame(number), number, true, 0, false, false);
  }

  private static FrameRef frame(long number) {
    return new FrameRef(number, Digest.zero());
  }
}
