package io.sharedcapture.source.internal;

import io.sharedcapture.error.Problem;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.internal.Member.Standing;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.Backoff;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.registry.CursorTable;
import io.sharedcapture.store.internal.registry.Registration;
import io.sharedcapture.store.internal.registry.RegistryFeed;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.StoreView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides which members a runner reads, and with whom: most in the main merge, and those that join
 * late in a second one until they have caught up, so that they hold nobody back.
 */
final class Membership {
  private static final int CATCH_UP_TURNS = 4;
  private static final Duration STANDBY_RETRY = Duration.ofMillis(400);

  private final StoreParts store;
  private final Roster roster;
  private final Progress progress;
  private final Admission admission;
  private final Merge main;
  private final Merge late;
  private final Backoff reloadBackoff = new Backoff(Duration.ofMillis(500), Duration.ofSeconds(30));
  private @Nullable RegistryFeed feed;
  private String presenceLock = "";
  private long nextClaim = System.nanoTime();
  private long nextReload = System.nanoTime();

  Membership(Progress progress, LogScan.Limits limits) {
    this.store = progress.store();
    this.roster = progress.roster();
    this.progress = progress;
    this.admission = new Admission(store, progress.runner(), roster, progress);
    this.main = new Merge(StoreView.of(store), limits, roster, progress);
    this.late = new Merge(StoreView.of(store), limits, roster, progress);
  }

  void add(Subscription subscription) {
    if (roster.find(subscription.id()) == null) {
      roster.add(new Member(subscription));
    }
  }

  void remove(String name) {
    List<Member> named = roster.named(name);
    progress.releases().flush();
    store.use(tables -> tables.cursors().unclaim(Admission.ids(named), progress.runner()));
    for (Member member : named) {
      withdraw(member, Standing.OUTSIDE);
      roster.remove(member);
    }
  }

  /** Forgets all that is not durable. Every member finds its place again before it reads on. */
  void reset() {
    progress.delivery().abandon();
    main.clear();
    late.clear();
    for (Member member : roster.all()) {
      if (member.standing == Standing.READING) {
        member.standing = Standing.OUTSIDE;
      }
    }
  }

  void stop(Collection<Member> members, Problem problem) {
    for (Member member : members) {
      withdraw(member, Standing.STOPPED);
      member.stop = problem;
      member.passesHoldAt = null;
    }
  }

  /** Takes in what has changed in the registry, and returns the streams that are being read. */
  Set<Long> refresh() {
    String lock = store.presence().lock();
    if (!lock.equals(presenceLock)) {
      reset();
      roster.all().stream()
          .filter(member -> member.standing == Standing.STOPPED)
          .forEach(member -> withdraw(member, Standing.OUTSIDE));
      presenceLock = lock;
    }
    followRegistry();
    for (Member member : roster.all()) {
      if (member.standing == Standing.STOPPED && member.hasNewStart()) {
        member.jumps = true;
        withdraw(member, Standing.OUTSIDE);
      }
    }
    admit();
    reloadGapped();
    Set<Long> streams = new HashSet<>();
    main.members().forEach(member -> streams.add(member.row().range().stream()));
    return streams;
  }

  /** Gives each merge its turn. */
  Merge.Outcome read() {
    Merge.Outcome outcome = main.turn(Long.MAX_VALUE);
    for (int turn = 0; turn < CATCH_UP_TURNS && !late.members().isEmpty(); turn++) {
      outcome = Merge.Outcome.MORE;
      if (main.members().isEmpty() || late.turn(main.frontier()) != Merge.Outcome.MORE) {
        late.members().forEach(this::merge);
        late.clear();
      }
    }
    return outcome;
  }

  /** Returns whether the sink has taken anything since the last call. */
  boolean hasDelivered() {
    boolean byLate = late.hasDelivered();
    return main.hasDelivered() || byLate;
  }

  /** Returns whether all who read have been given everything up to a position. */
  boolean hasPassed(long position) {
    return late.members().isEmpty() && main.hasPassed(position);
  }

  /** Returns whether every member is reading, or is kept from it by something other than time. */
  boolean isSettled() {
    return roster.all().stream()
        .noneMatch(
            member ->
                (member.standing == Standing.OUTSIDE && member.isAdmissible())
                    || (member.standing == Standing.STOPPED && member.hasNewStart()));
  }

  private void followRegistry() {
    if (feed == null) {
      feed = new RegistryFeed(store, store.use(tables -> tables.root().read()).registryVersion());
    }
    List<Member> unread =
        roster.all().stream().filter(member -> member.row == null && !member.gone).toList();
    List<Registration> rows = new ArrayList<>(feed.poll());
    try {
      if (!unread.isEmpty()) {
        rows.addAll(store.use(tables -> tables.subscriptions().find(Admission.ids(unread))));
      }
      List<Member> touched = new ArrayList<>();
      for (Registration row : rows) {
        Member member = roster.find(row.id());
        if (member != null) {
          update(member, row);
          touched.add(member);
        }
      }
      unread.stream().filter(member -> member.row == null).forEach(this::lose);
      readmitIfOrdered(
          touched.stream()
              .filter(member -> member.standing != Standing.OUTSIDE && !member.gone)
              .toList());
    } catch (RuntimeException e) {
      feed = new RegistryFeed(store, 0); // Its rows may not all have been taken in.
      throw e;
    }
  }

  private void update(Member member, Registration row) {
    roster.changed(member);
    if (row.phase() == Registration.Phase.DROPPED) {
      lose(member);
      return;
    }
    if (member.row != null && member.row.range().stream() != row.range().stream()) {
      withdraw(member, Standing.OUTSIDE);
    }
    member.row = row;
    if (member.isAtGap() && progress.endAfterDrop(member)) {
      withdraw(member, Standing.ENDED);
    }
  }

  private void lose(Member member) {
    member.gone = member.standing != Standing.ENDED;
    member.row = null;
    withdraw(member, member.gone ? Standing.OUTSIDE : Standing.ENDED);
  }

  /** A resume, a rewind or a skip takes effect when the member finds its place again. */
  private void readmitIfOrdered(List<Member> members) {
    if (members.isEmpty()) {
      return;
    }
    Map<Long, CursorTable.Row> rows =
        store.use(tables -> tables.cursors().find(Admission.ids(members)));
    Map<Long, Set<Long>> skips =
        store.use(tables -> tables.cursors().skips(Admission.ids(members)));
    for (Member member : members) {
      CursorTable.Row row = rows.get(member.id);
      boolean ordered = row != null && (row.rewind() != null || row.resumeId() != 0);
      if (ordered || !member.skips.equals(skips.getOrDefault(member.id, Set.of()))) {
        withdraw(member, Standing.OUTSIDE);
      }
    }
  }

  private void admit() {
    boolean claimAgain = System.nanoTime() - nextClaim >= 0;
    List<Member> candidates =
        roster.all().stream()
            .filter(
                member ->
                    member.isAdmissible() && (claimAgain || member.standing == Standing.OUTSIDE))
            .toList();
    if (candidates.isEmpty()) {
      return;
    }
    nextClaim = System.nanoTime() + STANDBY_RETRY.toNanos();
    progress.releases().flush(); // A member may find its place from the store's cursor.
    admission.admit(candidates, presenceLock);
    boolean first =
        main.members().isEmpty() && candidates.stream().noneMatch(member -> member.merged);
    for (Member member : candidates) {
      if (member.standing != Standing.READING) {
        continue;
      }
      if (first || member.merged || member.cursor().position() >= main.frontier()) {
        merge(member);
      } else {
        late.add(member);
      }
    }
  }

  /** A reload that is refused, as for a table that is not back yet, is asked for again later. */
  private void reloadGapped() {
    if (progress.delivery().schemaPolicy() != SchemaPolicy.FOLLOW) {
      return;
    }
    List<Member> gapped =
        roster.all().stream()
            .filter(member -> member.isAtGap() && member.row != null && !member.hasNewStart())
            .toList();
    boolean retry = System.nanoTime() - nextReload >= 0;
    List<Member> due = gapped.stream().filter(member -> member.awaitsReloadRequest(retry)).toList();
    if (gapped.isEmpty()) {
      reloadBackoff.reset();
    } else if (!due.isEmpty()) {
      store.intents().reloadSuspended(Admission.ids(due));
      nextReload = System.nanoTime() + reloadBackoff.next().toNanos();
    }
  }

  private void merge(Member member) {
    member.merged = true;
    main.add(member);
  }

  private void withdraw(Member member, Standing standing) {
    main.remove(member);
    late.remove(member);
    member.merged = false;
    member.standing = standing;
    roster.changed(member);
  }
}
