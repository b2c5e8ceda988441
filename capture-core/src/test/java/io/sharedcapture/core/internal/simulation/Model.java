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

/** What each subscription is owed for the source's history up to the stored resume point. */
final class Model {
  /** One thing that a consumer must get. Loaded rows are not listed: the rows at a start are. */
  sealed interface Owed {
    record Written(long gtid, Fact.Write write) implements Owed {}

    record Start(int generation, boolean loads, Map<Integer, Map<String, Integer>> rows)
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

  final Map<Long, Account> accounts = new LinkedHashMap<>();

  private final List<Fact.Entry> history;
  private final MemoryStore store;
  private final Branch.Counts reached;
  private final Set<Long> withdrawn = new HashSet<>();
  private final Set<Long> answered = new HashSet<>();
  private final Map<String, List<Account>> capturingAtPrepare = new HashMap<>();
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

  /** Moves on to the store's resume point, and checks that point and the registry. */
  void follow() {
    ResumePoint point = store.resumePoint();
    int from = covered;
    while (covered < history.size() && point.place().hasReached(history.get(covered).end())) {
      Fact.Entry entry = history.get(covered++);
      entry.facts().forEach(fact -> apply(entry.gtid(), fact));
    }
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
      capturing(write.table()).forEach(account -> owe(account, gtid, write));
    } else if (fact instanceof Fact.Marked marked) {
      answer(marked);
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
      capturing(gap.table()).forEach(Model::suspend);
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
      capturing(drop.table()).forEach(Model::suspend);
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
      suspend(account);
    }
  }

  /** The first marker of an intent that stands is its boundary. */
  private void answer(Fact.Marked marked) {
    Registration intent = marked.intent();
    if (withdrawn.contains(intent.operation().id())) {
      reached.add(Branch.MARKER_WITHDRAWN);
      return;
    } else if (!answered.add(intent.operation().id())) {
      reached.add(Branch.MARKER_REPEATED);
      return;
    } else if (store.registry.get(intent.id()).phase() == Registration.Phase.DROPPED) {
      return;
    }
    Account account = accounts.computeIfAbsent(intent.id(), id -> new Account(intent));
    Registration.Operation.Kind kind = intent.operation().kind();
    boolean reload = kind == Registration.Operation.Kind.RELOAD;
    reached.addIf(reload && account.capturing, Branch.RELOAD_WHILE_CAPTURING);
    account.capturing = kind != Registration.Operation.Kind.STOP;
    if (account.capturing) {
      Map<Integer, Map<String, Integer>> rows = new TreeMap<>();
      marked.rows().forEach((key, row) -> rows.put(key, account.chosen(row)));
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

  private static void suspend(Account account) {
    account.capturing = false;
    account.owed.add(Owed.Notice.GAP);
  }
}
