package io.sharedcapture.source.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.Retries;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.scan.StaleScanException;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.threads.Backoff;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Feeds a sink from a reader, a step at a time, in the order that makes progress safe: the sink,
 * then the checkpoint, then the release. Whatever fails, it forgets all that is not durable and
 * starts from there. It has no thread and never waits, so the simulation can drive it.
 */
public final class Feeder {
  private static final Logger LOG = LoggerFactory.getLogger(Feeder.class);
  private static final int LEDGER_SURPRISES = 3;

  private final ReadAccess store;
  private final ReadSettings settings;
  private final Delivery delivery;
  private final Policy policy;
  private final MergingReader reader;
  private final Roster roster;
  private final HostCalls host;
  private final Sifter sifter;
  private final Backoff storeBackoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));

  /** Places that are durable in the sink, and how many of them the checkpoint has. */
  private List<Bookmark> delivered = List.of();

  private int checkpointed;
  private boolean refreshed;
  private int failures;
  private int ledgerSurprises;
  private @Nullable Reason logged;

  public Feeder(ReadAccess store, ReadSettings settings, Delivery delivery, LongSupplier clock) {
    this.store = store;
    this.settings = settings;
    this.delivery = delivery;
    this.policy =
        new Policy(
            Objects.requireNonNullElseGet(settings.schemaPolicy(), delivery::schemaPolicy),
            delivery.keepsRows());
    this.reader = new MergingReader(store, settings, this::sinkCursors, policy.mending(), clock);
    if (delivery.undoes()) {
      reader.bePatient(); // Each batch costs its target a transaction.
    }
    this.roster = reader.roster();
    this.host = new HostCalls(reader, settings.stallLimit());
    this.sifter = new Sifter(delivery, store, settings, () -> failures = 0);
  }

  MergingReader reader() {
    return reader;
  }

  public void add(Subscription subscription) {
    reader.add(subscription);
  }

  /** Takes one step, and returns whether there may be more at once. */
  public boolean step() {
    boolean more = !delivered.isEmpty() || deliver(reader.next());
    if (!delivered.isEmpty()) {
      checkpoint();
      List<Bookmark> places = delivered;
      delivered = List.of();
      reader.advance(places, true);
      if (refreshed) {
        reader.rescan(); // What the scan has read on does not know that changes are upserts now.
      }
    }
    if (!more) {
      succeeded();
    }
    reader.report();
    return more;
  }

  /** Takes a failure of {@link #step}, and returns the pause before the next one. */
  public Duration recover(Throwable failure) {
    Problem problem = Failures.ofConsumer(failure);
    // The sink has its batch, so only the checkpoint is tried again, for as long as the claim
    // holds.
    if (delivered.isEmpty() || problem.reason() == Reason.OWNED_ELSEWHERE) {
      delivered = List.of();
      delivery.abandon();
      reader.reset();
    }
    if (failure instanceof Failures.SinkException ofSink) {
      return afterSinkFailure(ofSink);
    } else if (failure instanceof StaleScanException
        || failure instanceof Sifter.AgainException
        || problem.reason() == Reason.OWNED_ELSEWHERE) {
      return Duration.ZERO;
    }
    report(roster.all(), problem, failure);
    return storeBackoff.next();
  }

  /** Does what cannot wait for a slow sink. Another thread calls it now and then. */
  public void keepBooks() {
    try {
      host.reportIfStalled();
    } finally {
      reader.releases().flush();
    }
  }

  /** Undoes what is not durable, and closes the reader. */
  public void close(Problem why, boolean expected) {
    delivery.abandon();
    reader.close(why, expected);
  }

  private boolean deliver(Step step) {
    if (step instanceof Step.Changes changes && !changes.cascades().isEmpty()) {
      Cascades cascades = new Cascades(changes.cascades(), changes.endsTransaction());
      List<Delivery.Move> moves = changes.moved().stream().map(this::move).toList();
      if (callSink(
          () -> "on the cascade at version " + cascades.events().get(0).version(),
          membersAt(changes.moved()),
          () -> delivery.deliver(cascades, moves))) {
        took(changes.moved(), true);
      }
    } else if (step instanceof Step.Changes changes) {
      Batch batch = new Batch(changes.changes(), changes.endsTransaction());
      List<Delivery.Move> moves = changes.moved().stream().map(this::move).toList();
      if (!moves.isEmpty()
          && callSink(
              () -> Failures.writing(batch.changes()),
              membersAt(changes.moved()),
              () -> sifter.deliver(batch, moves, membersAt(changes.moved())))) {
        took(changes.moved(), !batch.changes().isEmpty());
      }
      return !changes.exhausted();
    } else if (step instanceof Step.Event next) {
      Member member = roster.get(next.after().subscription());
      Optional<Problem> objection = policy.objection(next);
      if (objection.isPresent() && !member.wasResumedHere()) {
        reader.halt(member, objection.get());
      } else {
        callSink(
            () -> "on the event at version " + next.event().version(),
            List.of(member),
            () -> {
              delivery.deliver(next.event(), move(next.after()));
              return true;
            });
        took(List.of(next.after()), true);
        if (next.event() instanceof TableEvent.Stale stale && stale.loadFollows()) {
          member.wentStale(Failures.loadingAfter(stale));
        }
      }
    } else {
      delivery.abandon();
    }
    return true;
  }

  private void took(List<Bookmark> places, boolean sinkWorked) {
    Set<String> stale = delivery.refreshed();
    delivered =
        stale.isEmpty()
            ? places
            : places.stream()
                .map(
                    place ->
                        stale.contains(roster.get(place.subscription()).name)
                            ? place.refreshing()
                            : place)
                .toList();
    refreshed = !stale.isEmpty() && !delivered.equals(places);
    checkpointed = 0;
    if (sinkWorked && places.stream().anyMatch(place -> roster.isTroubled(place.subscription()))) {
      succeeded();
    }
  }

  /** The host's checkpoint has no fence, and the sink's call may have outlasted the claim. */
  private void checkpoint() {
    Checkpoint checkpoint = settings.checkpoint();
    if (checkpoint == null) {
      return;
    }
    for (; checkpointed < delivered.size(); checkpointed++) {
      Bookmark place = delivered.get(checkpointed);
      String name = roster.get(place.subscription()).name;
      if (!store.stillHolds(List.of(place.subscription()))) {
        throw new CaptureException(
            Reason.OWNED_ELSEWHERE, "The claim on " + name + " has lapsed.", "It is made again.");
      }
      try {
        host.call(
            () -> "The checkpoint of " + name,
            () -> {
              checkpoint.save(name, place.toCursor());
              return true;
            });
      } catch (Exception e) {
        throw Failures.ofCheckpoint(name, e);
      }
    }
  }

  private Map<String, String> sinkCursors(List<Member> members) {
    String source = store.root().sourceUuid();
    List<String> names = members.stream().map(member -> member.name).toList();
    return callSink(() -> "to read its cursors", members, () -> delivery.cursors(names, source));
  }

  private <T> T callSink(Supplier<String> work, List<Member> members, Callable<T> call) {
    try {
      return host.call(() -> "The sink's call " + work.get(), call);
    } catch (Failures.SinkException | Sifter.AgainException e) {
      throw e;
    } catch (Exception | Error e) {
      if (e instanceof CaptureException own && own.reason() == Reason.CHECKPOINT_REFUSED) {
        throw own;
      }
      throw new Failures.SinkException(work.get(), members, e);
    }
  }

  private Duration afterSinkFailure(Failures.SinkException failure) {
    Retries retries = settings.retries();
    if (failure.getCause() instanceof StopSubscriptionException stop) {
      for (Member member : failure.members()) {
        if (member.name.equals(stop.subscription())) {
          if (stop.isForNow() && member.setbacks() < retries.limit()) {
            reader.setAside(member, stop.problem(), pause(member.setbacks()));
          } else {
            reader.halt(member, stop.problem());
          }
          return Duration.ZERO;
        }
      }
    }
    // Finding the ledger moved once is how a takeover or a lost reply shows, and costs no retry.
    if (failure.getCause() instanceof Ledger.MovedException
        && ++ledgerSurprises <= LEDGER_SURPRISES) {
      return storeBackoff.next();
    } else if (failures < retries.limit()) {
      report(failure.members(), failure.whileRetrying(), failure.getCause());
      return pause(failures++);
    }
    LOG.warn("The sink has no retries left", failure.getCause());
    failure.members().forEach(member -> reader.halt(member, failure.withRetriesSpent()));
    succeeded();
    return Duration.ZERO;
  }

  private Duration pause(int earlierFailures) {
    Retries retries = settings.retries();
    Duration doubled = retries.firstPause().multipliedBy(1L << Math.min(earlierFailures, 30));
    return doubled.compareTo(retries.longestPause()) < 0 ? doubled : retries.longestPause();
  }

  private void succeeded() {
    failures = 0;
    ledgerSurprises = 0;
    logged = null;
    storeBackoff.reset();
    roster.troubleIsOver();
  }

  private void report(Collection<Member> members, Problem problem, @Nullable Throwable cause) {
    if (logged != problem.reason()) {
      LOG.warn("The consumer is retrying: {}", problem, cause);
      logged = problem.reason();
    }
    roster.trouble(members, problem);
    try {
      if (problem.reason() != Reason.STORE_UNAVAILABLE) {
        reader.releases().flush();
        reader.report();
      }
    } catch (CaptureException e) {
      LOG.debug("The problem could not be recorded in the store", e);
    }
    roster.publish();
  }

  private Delivery.Move move(Bookmark place) {
    Member member = roster.get(place.subscription());
    return new Delivery.Move(member.name, member.kept(), place.toText());
  }

  private List<Member> membersAt(List<Bookmark> places) {
    return places.stream().map(place -> roster.get(place.subscription())).toList();
  }
}
