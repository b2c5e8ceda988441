package io.sharedcapture.source.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.state.Bookmark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds the one change of a batch that a sink fails on, by writing them one at a time, and keeps
 * those before it from being written again. All that it knows is in memory, so a crash repeats the
 * batch.
 */
final class Sifter {
  /** The batch must be read and written again, at once, and nothing is wrong. */
  static final class AgainException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** The versions after one and up to another. */
  private record Span(long after, long upTo) {
    static final Span NONE = new Span(0, 0);

    Span with(Span other) {
      return equals(NONE)
          ? other
          : new Span(Math.min(after, other.after), Math.max(upTo, other.upTo));
    }

    boolean has(Change change) {
      return change.version() > after && change.version() <= upTo;
    }
  }

  /** The change that a subscription failed on last, and how often it was blamed. */
  private record Suspect(long version, int attempts) {}

  private final Delivery delivery;
  private final @Nullable DeadLetterBox box;
  private final Runnable progressed;

  /** What the sink has taken for good, beyond its subscription's cursor. */
  private final Map<Member, Span> done = new HashMap<>();

  /** A subscription that joins late takes turns with the others, and may fail in its own. */
  private final Map<Member, Suspect> suspects = new HashMap<>();

  /** Covers every call of several changes that has failed since the sink last got past one. */
  private Span failedBatch = Span.NONE;

  /** The version of the newest suspect, unless those before it have since failed together. */
  private long passedBefore;

  /** {@code progressed} runs when a failure is the first of its change. */
  Sifter(Delivery delivery, ReadAccess store, ReadSettings settings, Runnable progressed) {
    this.delivery = delivery;
    this.box =
        settings.deadLetters() == null
            ? null
            : new DeadLetterBox(store, settings.deadLetters(), settings.retries());
    this.progressed = progressed;
  }

  /** Does what {@link Delivery#deliver(Batch, List)} does. */
  boolean deliver(Batch batch, List<Delivery.Move> moves, List<Member> members) throws Exception {
    if (batch.changes().isEmpty() || (box == null && !delivery.takesOneAtATime())) {
      return delivery.deliver(batch, moves);
    }
    Map<String, Member> byName = new HashMap<>();
    for (Member member : members) {
      byName.put(member.name, member);
      // After a rewind, all is wanted again.
      done.computeIfPresent(
          member, (same, span) -> member.cursor().position() < span.after() ? null : span);
    }
    Function<Change, Member> owner =
        change -> Objects.requireNonNull(byName.get(change.subscription()));
    List<Change> left =
        batch.changes().stream()
            .filter(change -> !done.getOrDefault(owner.apply(change), Span.NONE).has(change))
            .toList();
    // What fails before the sink's work or after it is no change's fault.
    delivery.write(new Batch(List.of(), false), moves);
    for (int from = 0; from < left.size(); ) {
      int to = from + pieceAt(left.subList(from, left.size()));
      boolean ends =
          to == left.size()
              ? batch.endsTransaction()
              : !left.get(to).transaction().equals(left.get(to - 1).transaction());
      write(new Batch(left.subList(from, to), ends), moves, owner);
      from = to;
    }
    boolean durable = delivery.deliver(new Batch(List.of(), batch.endsTransaction()), moves);
    if (durable
        && batch.changes().get(batch.changes().size() - 1).version() >= failedBatch.upTo()) {
      failedBatch = Span.NONE;
    }
    for (Delivery.Move move : moves) {
      long reached = Bookmark.parse(move.to()).position();
      done.computeIfPresent(
          byName.get(move.subscription()),
          (member, span) -> reached >= span.upTo() ? null : new Span(reached, span.upTo()));
    }
    return durable;
  }

  /** Returns how many of these changes the next call gets. */
  private int pieceAt(List<Change> changes) {
    if (delivery.takesOneAtATime()) {
      return 1;
    }
    // Those before the suspect have passed before, and a target that undid them takes them
    // together.
    int size = 0;
    while (size < changes.size()
        && (!failedBatch.has(changes.get(size)) || changes.get(size).version() < passedBefore)) {
      size++;
    }
    return Math.max(1, size);
  }

  private void write(Batch piece, List<Delivery.Move> moves, Function<Change, Member> owner)
      throws Exception {
    List<Change> changes = piece.changes();
    try {
      delivery.write(piece, moves);
    } catch (StopSubscriptionException | InterruptedException e) {
      throw e;
    } catch (Exception e) {
      if (changes.size() == 1) {
        throw failed(changes.get(0), owner.apply(changes.get(0)), e);
      } else if (box == null || !box.blames(e)) {
        throw e;
      }
      failedBatch =
          failedBatch.with(
              new Span(changes.get(0).version() - 1, changes.get(changes.size() - 1).version()));
      passedBefore = 0;
      throw new AgainException();
    }
    for (Change change : changes) {
      Member member = owner.apply(change);
      if (!delivery.undoes()) {
        done.put(member, new Span(member.cursor().position(), change.version()));
      }
      if (box != null) {
        box.succeeded(change);
      }
    }
  }

  private RuntimeException failed(Change change, Member member, Exception error) {
    Suspect suspect = suspects.get(member);
    if (suspect == null || suspect.version() != change.version()) {
      suspect = new Suspect(change.version(), 0);
      passedBefore = change.version();
      progressed.run();
    }
    boolean blamed = box != null && box.blames(error);
    int attempts = suspect.attempts() + (blamed ? 1 : 0);
    suspects.put(member, new Suspect(change.version(), attempts));
    String work = "on version " + change.version();
    if (box != null && blamed && box.isSpent(attempts)) {
      if (box.hasRoom(member, change)) {
        box.take(member, change, error, attempts);
        failedBatch = Span.NONE;
        suspects.remove(member);
        progressed.run();
        return new AgainException();
      }
      work +=
          ", which follows as many dead letters in a row as are allowed and so may be an outage";
    }
    return new Failures.SinkException(work, List.of(member), error);
  }
}
