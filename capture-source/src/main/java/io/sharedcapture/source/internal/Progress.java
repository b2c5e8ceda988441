package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.internal.Backoff;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.Worker;
import io.sharedcapture.store.internal.scan.Bookmark;
import io.sharedcapture.store.internal.scan.Ends;
import io.sharedcapture.store.internal.scan.Step;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The order that makes progress safe: the sink, then the checkpoint, then the release. */
record Progress(
    StoreParts store,
    long runner,
    Roster roster,
    Delivery delivery,
    @Nullable Checkpoint checkpoint,
    Worker worker,
    Consumer<CaptureException> blocked,
    Releases releases) {

  /**
   * Delivers changes, and returns whether they are durable.
   *
   * @param places every place that has moved since the last durable delivery
   */
  boolean deliver(Step.Changes step, Collection<Bookmark> places) {
    Batch batch = new Batch(step.changes(), step.endsTransaction());
    List<Delivery.Move> moves = places.stream().map(this::move).toList();
    boolean durable =
        callSink(
            Failures.writing(step.changes()),
            membersAt(places),
            () -> delivery.deliver(batch, moves));
    if (durable) {
      settle(places);
    }
    return durable;
  }

  void deliver(Step.Event step) {
    List<Bookmark> places = List.of(step.after());
    callSink(
        "on the event at version " + step.event().version(),
        membersAt(places),
        () -> {
          delivery.deliver(step.event(), move(step.after()));
          return true;
        });
    settle(places);
  }

  /** Moves cursors without delivering anything: for a rewind, or to a reload's start. */
  void reposition(List<Bookmark> places) {
    if (!places.isEmpty()) {
      deliver(new Step.Changes(List.of(), places, true, false), places);
      releases.flush();
    }
  }

  /** Moves a member from the gap after its table's drop to its stop boundary, if it has one. */
  boolean endAfterDrop(Member member) {
    if (member.row().isLive()) {
      return false;
    }
    Optional<Bookmark> stop =
        store.snapshot(tables -> new Ends(tables, member.row()).stopAfterDrop(member.cursor()));
    reposition(stop.stream().toList());
    return stop.isPresent();
  }

  /** Checkpoints places that are durable in the sink, and queues their release. */
  void settle(Collection<Bookmark> places) {
    for (Bookmark place : places) {
      Member member = roster.get(place.subscription());
      member.cursor = place;
      member.committed = place.toText();
      save(member);
    }
    for (Bookmark place : places) {
      Member member = roster.get(place.subscription());
      releases.add(place);
      member.releasedGeneration = place.generation();
      roster.changed(member);
    }
  }

  <T> T callSink(String work, Collection<Member> members, Callable<T> call) {
    try {
      return call.call();
    } catch (StopSubscriptionException e) {
      if (members.stream().anyMatch(member -> member.name.equals(e.subscription()))) {
        throw e;
      }
      throw new Failures.SinkException(work, members, e);
    } catch (CaptureException e) {
      throw e.reason() == Reason.CHECKPOINT_REFUSED
          ? e
          : new Failures.SinkException(work, members, e);
    } catch (Exception | Error e) {
      throw new Failures.SinkException(work, members, e);
    }
  }

  private void save(Member member) {
    if (checkpoint == null) {
      return;
    }
    Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(5));
    while (true) {
      try {
        checkpoint.save(member.name, member.cursor().toCursor());
        return;
      } catch (Exception e) {
        CaptureException refusal = Failures.ofCheckpoint(member.name, e);
        blocked.accept(refusal);
        if (!worker.pause(backoff.next())) {
          throw refusal;
        }
      }
    }
  }

  private Delivery.Move move(Bookmark place) {
    Member member = roster.get(place.subscription());
    return new Delivery.Move(member.name, member.committed, place.toText());
  }

  private List<Member> membersAt(Collection<Bookmark> places) {
    return places.stream().map(place -> roster.get(place.subscription())).toList();
  }
}
