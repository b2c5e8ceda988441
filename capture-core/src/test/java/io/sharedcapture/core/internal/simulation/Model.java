package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Registration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What each subscription is owed for the source's history up to the stored resume point. */
final class Model {
  /** One thing that a consumer must get. Loaded rows are not listed: the rows at a start are. */
  sealed interface Owed {
    record Written(long gtid, Fact.Write write) implements Owed {}

    record Start(int generation, boolean loads, Map<Integer, Map<String, Integer>> rows)
        implements Owed {}

    /** Rows are stale, and these are the source's from here on. */
    record Stale(boolean lost, boolean onlyNewColumns, Map<Integer, Map<String, Integer>> rows)
        implements Owed {}

    /** What carries nothing more. */
    enum Notice implements Owed {
      ALTERED,
      TRUNCATED,
      DROPPED,
      GAP,
      STOP
    }
  }

  /** A subscription that has started. */
  static final class Account {
    final long id;
    final SubscriptionRequest request;
    final Deque<Owed> owed = new ArrayDeque<>();
    private boolean capturing;
    private int generation;

    Account(Registration row) {
      id = row.id();
      request = row.request();
    }

    Map<Integer, Map<String, Integer>> chosenOfAll(Map<Integer, Map<String, Integer>> tablesRows) {
      Map<Integer, Map<String, Integer>> rows = new TreeMap<>();
      tablesRows.forEach((key, row) -> rows.put(key, chosen(row)));
      return rows;
    }

    private Map<String, Integer> chosen(Map<String, Integer> row) {
      Map<String, Integer> kept = new TreeMap<>(row);
      kept.keySet()
          .removeIf(
              name ->
                  !request.columns().isEmpty()
                      && !name.equals("id")
                      && !request.columns().contains(name));
      return kept;
    }
  }

  /** An intent that the reader is to answer after an entry of the history. */
  private record Placed(Registration intent, int after) {}

  final Map<Long, Account> accounts = new LinkedHashMap<>();
  private final Deque<Placed> placed = new ArrayDeque<>();

  private final List<Fact.Entry> history;
  private final MemoryStore store;
  private final Branch.Counts reached;
  private final Set<Long> withdrawn = new HashSet<>();
  private final Set<Long> answered = new HashSet<>();
  private final Map<String, List<Account>> capturingAtPrepare = new HashMap<>();

  /** Those that have lost their part of the transaction that is being applied. */
  private final Set<Account> losing = new HashSet<>();

  private int covered;

  Model(List<Fact.Entry> history, MemoryStore store, Branch.Counts reached) {
    this.history = history;
    this.store = store;
    this.reached = reached;
  }

  /** Notes that a row's pending intent, if any, no longer stands. */
  void withdraw(Registration row) {
    withdrawn.add(row.operation().id());
  }

  boolean answersWithdrawn(Draft draft) {
    return draft.content() instanceof Draft.Boundary boundary
        && boundary.barrier().kind() != Barrier.Kind.LOADED
        && withdrawn.contains(boundary.barrier().operation());
  }

  /**
   * Notes intents that are handed to the reader, and returns whether their definitions still hold.
   *
   * @param taken the last entry before the place that was taken for them
   * @param reader the last entry of which the reader has begun to read
   */
  boolean place(List<Registration> intents, int taken, int reader) {
    int after = Math.max(taken, reader);
    if (history.subList(taken + 1, after + 1).stream().anyMatch(Fact.Entry::isDdl)) {
      reached.add(Branch.BOUNDARY_OUTDATED_BY_DDL);
      return false;
    }
    reached.add(after == taken ? Branch.BOUNDARY_AT_ITS_PLACE : Branch.BOUNDARY_AFTER_ITS_PLACE);
    intents.forEach(intent -> placed.add(new Placed(intent, after)));
    return true;
  }

  void endTerm() {
    reached.addIf(!placed.isEmpty(), Branch.BOUNDARY_LOST_WITH_ITS_TERM);
    placed.clear();
  }

  /** Moves on to the store's resume point, and checks that point and the registry. */
  void follow(List<Draft> stored) {
    ResumePoint point = store.resumePoint();
    int from = covered;
    while (covered < history.size() && point.place().hasReached(history.get(covered).end())) {
      answerUpTo(each -> each.after() < covered);
      Fact.Entry entry = history.get(covered++);
      losing.clear();
      entry.facts().forEach(fact -> apply(entry.gtid(), fact));
    }
    // A boundary at the resume point itself may be left for the next commit.
    answerUpTo(
        each ->
            each.after() < covered
                && stored.stream().anyMatch(draft -> answers(draft, each.intent())));
    reached.addIf(covered - from > 1, Branch.TRANSACTIONS_SHARE_A_COMMIT);
    if (covered > 0) {
      Fact.Entry last = history.get(covered - 1);
      assertThat(point.place())
          .as("the resume point lies between transactions")
          .isEqualTo(last.end());
      assertThat(point.gtids())
          .isEqualTo(last.gtid() == 0 ? "" : Bodies.SERVER + ":1-" + last.gtid());
    }
    store.registry.values().forEach(this::check);
  }

  /** Answers intents in their order, up to the last one that is due. */
  private void answerUpTo(Predicate<Placed> isDue) {
    while (placed.stream().anyMatch(isDue)) {
      Placed next = placed.remove();
      String table = next.intent().request().table().table();
      answer(next.intent(), history.get(next.after()).tables().get(table));
    }
  }

  private static boolean answers(Draft draft, Registration intent) {
    return draft.content() instanceof Draft.Boundary boundary
        && intent.awaits(boundary.barrier().operation());
  }

  private void check(Registration row) {
    Account account = accounts.get(row.id());
    if (row.phase() != Registration.Phase.DROPPED) {
      assertThat(
              List.of(
                  row.isCapturing(),
                  row.hasStarted() ? row.generation() : 0,
                  answered.contains(row.operation().id())))
          .as("whether %s captures, its generation, and whether its intent is overdue", row.name())
          .isEqualTo(
              List.of(
                  account != null && account.capturing,
                  account == null ? 0 : account.generation,
                  false));
    }
  }

  private void apply(long gtid, Fact fact) {
    if (fact instanceof Fact.Write write) {
      capturing(write.table()).stream()
          .filter(account -> !losing.contains(account))
          .forEach(account -> owe(account, gtid, write));

    } else if (fact instanceof Fact.XaPrepare prepare) {
      capturingAtPrepare.put(
          prepare.xid(), accounts.values().stream().filter(account -> account.capturing).toList());
    } else if (fact instanceof Fact.XaCommit commit) {
      commit.writes().stream()
          .map(Fact.Write::table)
          .distinct()
          .flatMap(table -> capturing(table).stream())
          .forEach(account -> decide(account, gtid, commit));
      commit.writes().forEach(write -> apply(gtid, write));
    } else if (fact instanceof Fact.Gap gap) {
      capturing(gap.table()).forEach(this::lose);
    } else if (fact instanceof Fact.Stale stale) {
      for (Account account : capturing(stale.table())) {
        boolean whole = account.request.columns().isEmpty();
        if (whole || !stale.onlyNewColumn()) {
          account.owed.add(new Owed.Stale(false, stale.onlyNewColumn(), rowsNow(account)));
        }
        if (whole && stale.redefined()) {
          account.owed.add(Owed.Notice.ALTERED);
        }
      }
    } else if (fact instanceof Fact.Renamed renamed) {
      for (Account account : capturing(renamed.table())) {
        account.capturing = account.request.columns().isEmpty();
        account.owed.add(account.capturing ? Owed.Notice.ALTERED : Owed.Notice.GAP);
      }
    } else if (fact instanceof Fact.ColumnAdded added) {
      for (Account account : capturing(added.table())) {
        if (account.request.columns().isEmpty()) {
          account.owed.add(Owed.Notice.ALTERED);
        } else {
          reached.add(Branch.ALTER_UNSEEN);
        }
      }
    } else if (fact instanceof Fact.Truncate truncate) {
      capturing(truncate.table()).forEach(account -> account.owed.add(Owed.Notice.TRUNCATED));
    } else if (fact instanceof Fact.Drop drop) {
      capturing(drop.table()).forEach(account -> account.owed.add(Owed.Notice.DROPPED));
    }
  }

  /** A subscription that began after the PREPARE may get either all of the rows or a gap. */
  private void decide(Account account, long gtid, Fact.XaCommit commit) {
    if (capturingAtPrepare.get(commit.xid()).contains(account)) {
      reached.add(Branch.XA_DELIVERED);
    } else if (store.hasPublished(store.registry.get(account.id).range().stream(), gtid)) {
      reached.add(Branch.XA_DELIVERED_ACROSS_A_START);
    } else {
      reached.add(Branch.XA_GAP_ACROSS_A_START);
      lose(account);
    }
  }

  private void answer(Registration intent, Map<Integer, Map<String, Integer>> tablesRows) {
    if (withdrawn.contains(intent.operation().id())) {
      reached.add(Branch.BOUNDARY_WITHDRAWN);
      return;
    } else if (store.registry.get(intent.id()).phase() == Registration.Phase.DROPPED) {
      return;
    }
    assertThat(answered.add(intent.operation().id())).as("an intent is answered once").isTrue();
    Account account = accounts.computeIfAbsent(intent.id(), id -> new Account(intent));
    Registration.Operation.Kind kind = intent.operation().kind();
    boolean reload = kind == Registration.Operation.Kind.RELOAD;
    reached.addIf(reload && account.capturing, Branch.RELOAD_WHILE_CAPTURING);
    account.capturing = kind != Registration.Operation.Kind.STOP;
    if (account.capturing) {
      Map<Integer, Map<String, Integer>> rows = account.chosenOfAll(tablesRows);
      account.owed.add(
          new Owed.Start(++account.generation, reload || account.request.existingRows(), rows));
    } else {
      account.owed.add(Owed.Notice.STOP);
    }
  }

  private List<Account> capturing(String table) {
    return accounts.values().stream()
        .filter(account -> account.capturing && account.request.table().table().equals(table))
        .toList();
  }

  private static void owe(Account account, long gtid, Fact.Write write) {
    account.owed.add(
        new Owed.Written(
            gtid,
            new Fact.Write(
                write.table(),
                write.kind(),
                account.chosen(write.before()),
                account.chosen(write.after()))));
  }

  private void lose(Account account) {
    losing.add(account);
    account.owed.add(new Owed.Stale(true, false, rowsNow(account)));
  }

  /** Returns an account's rows as of the last entry that has been applied. */
  Map<Integer, Map<String, Integer>> rowsNow(Account account) {
    return account.chosenOfAll(
        history.get(covered - 1).tables().get(account.request.table().table()));
  }
}
