package io.sharedcapture.testkit.matrix;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Verification;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.matrix.Case.Outcome;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;

/** What a case's script works with. Each table's subscription has the table's name. */
final class Trial {
  /** Something that must not change while a case holds, and what it was. */
  record Snapshot(Callable<Object> take, Object taken) {
    static Snapshot of(Callable<Object> take) throws Exception {
      return new Snapshot(take, take.call());
    }
  }

  private final SinkMatrix matrix;
  private final Stage stage;
  private final Evidence evidence;
  private final Writes writes;
  private final Target target;
  private final Comparison comparison;
  private final Map<Setting, Integer> settings = new EnumMap<>(Setting.class);
  private final Set<String> consumed = new TreeSet<>();
  private final Set<Outcome> shown = EnumSet.noneOf(Outcome.class);
  private final Set<Fault> spare = new HashSet<>();
  private boolean damaged;

  Trial(SinkMatrix matrix, Stage stage, Evidence evidence) throws SQLException {
    this.matrix = matrix;
    this.stage = stage;
    this.evidence = evidence;
    writes =
        matrix
            .scenario()
            .<Writes>map(own -> new OwnWrites(own, stage.source()))
            .orElseGet(() -> new Workload(stage.source()));
    target =
        new Target(
            stage.targetName(), evidence.targetFolder(), Database.dataSource(stage.targetUrl()));
    comparison = new Comparison(matrix, target, stage.source().name(), writes);
    target.execute(Audit.CREATE);
    if (matrix.copiesBaseline()) {
      Workload.createBaseline(stage.target());
    }
  }

  Stage stage() {
    return stage;
  }

  Writes writes() {
    return writes;
  }

  boolean hasOwnTables() {
    return writes instanceof OwnWrites;
  }

  /** Returns the seven tables, which only a case without a scenario has. */
  Workload workload() {
    return (Workload) writes;
  }

  Target target() {
    return target;
  }

  Comparison comparison() {
    return comparison;
  }

  StoreProbe probe() {
    return new StoreProbe(stage.store());
  }

  boolean isJdbc() {
    return matrix instanceof JdbcSinkMatrix;
  }

  void set(Setting setting, int value) {
    settings.put(setting, value);
  }

  void note(String seen) {
    evidence.note(seen);
  }

  /** Starts a child JVM, in which nothing runs yet. */
  App launch() {
    List<String> options = new ArrayList<>();
    settings.forEach((setting, value) -> options.add(setting.jvmOption(value)));
    var arguments =
        new ChildMain.Arguments(
            matrix.getClass().getName(),
            stage.sourceProxy().url(),
            stage.source().name(),
            stage.storeProxy().url(stage.store().name()),
            stage.targetProxy().url(target.name()),
            target.name(),
            target.folder().toString(),
            stage.targetUrl());
    String log = "child-" + (stage.apps().size() + 1) + ".log";
    App app =
        new App(
            ChildJvm.start(
                evidence.folder().resolve(log), options, ChildMain.class, arguments.toWords()),
            evidence);
    stage.add(app);
    return app;
  }

  /** Starts a child with a capture and no consumer. */
  App start() {
    App app = launch();
    app.call(Command.START).await();
    return app;
  }

  /** Starts a child with a capture and a consumer of every table that has had one. */
  App restart() {
    App app = start();
    app.consume(consumed.toArray(String[]::new));
    return app;
  }

  App begin() {
    return begin(writes.tables().toArray(String[]::new));
  }

  /** Starts a child that has subscribed to tables and whose target holds their baseline. */
  App begin(String... tables) {
    App app = start();
    app.call(matrix.copiesBaseline() || !matrix.loads() ? Command.SUBSCRIBE : Command.LOAD, tables)
        .await();
    consume(app, tables);
    awaitDrained(consumed);
    return app;
  }

  /** Subscribes to tables with an initial load, into an empty target. */
  App.Call load(App app, String... tables) {
    if (matrix.copiesBaseline()) {
      stage.target().execute("DROP TABLE " + String.join(", ", tables));
    }
    return app.call(Command.LOAD, tables);
  }

  void consume(App app, String... tables) {
    app.consume(tables);
    consumed.addAll(List.of(tables));
  }

  /** Kills the only child, and waits until the store's server has finished its last statements. */
  void killAndWait(App app) {
    app.kill();
    Await.until("the store has no connection", () -> stage.storeProxy().openConnections() == 0);
  }

  /** Waits until a reader has lost a server. With the store on the source, it has lost both. */
  void awaitLoss(App app, Reason reason) {
    if (stage.hasStoreOnSource()) {
      app.awaitReader(Health.RECONNECTING);
    } else {
      app.awaitReader(Health.RECONNECTING, reason);
    }
  }

  /** Resumes a stopped consumer, once its stop is on record in the store. */
  void resume(String table) {
    Await.until("the store shows that " + table + " has stopped", () -> probe().hasProblem(table));
    stage.operator().resume(table);
  }

  /** Waits until all that the source has committed is in the log. */
  void awaitStored() {
    List<App> alive = stage.apps().stream().filter(App::isAlive).toList();
    App newest = alive.get(alive.size() - 1);
    Await.until("the reader has caught up", () -> newest.call(Command.CATCH_UP).succeeds());
  }

  /** Waits until all that the source has committed is stored, consumed and checkpointed. */
  void settle() {
    awaitStored();
    awaitDrained(consumed);
  }

  void converges() throws Exception {
    convergesWithout();
  }

  /** Checks every table that has had a consumer, but for the given ones. */
  String convergesWithout(String... others) throws Exception {
    List<String> tables =
        consumed.stream().filter(table -> !List.of(others).contains(table)).toList();
    awaitStored();
    awaitDrained(tables);
    String agreement = comparison.requireAgreement(tables);
    note(agreement);
    shown.add(Outcome.CONVERGES);
    return agreement;
  }

  /** Takes the whole store and the whole target, for a case in which the reader holds. */
  Snapshot snapshot() throws Exception {
    return Snapshot.of(() -> List.of(probe().everything(), targetState(consumed)));
  }

  /**
   * Takes a table's checkpoint, unread frames and target, for a case in which its consumer holds.
   */
  Snapshot snapshot(String table) throws Exception {
    return snapshot(List.of(table));
  }

  Snapshot snapshot(List<String> tables) throws Exception {
    long head = probe().root("head_frame");
    return Snapshot.of(
        () ->
            List.of(
                tables.stream().map(probe()::checkpoint).toList(),
                tables.stream().map(table -> probe().unread(table, head)).toList(),
                targetState(tables)));
  }

  void requireUnchanged(Snapshot before) throws Exception {
    assertEquals(before.taken(), before.take().call(), "The store or the target has changed");
  }

  /** Follows a refusal or a stop that the script has seen. */
  void holds(Snapshot before) throws Exception {
    requireUnchanged(before);
    note("store and target unchanged");
    shown.add(Outcome.HOLDS);
  }

  /** Says that the verifier must fail after this case. */
  void expectDamage() {
    damaged = true;
  }

  /** Disarms a fault that a script armed in case there was a further statement to strike. */
  void spare(Fault fault) {
    fault.release();
    spare.add(fault);
  }

  Verification verify() {
    CaptureStore store = stage.operator();
    return isJdbc() ? store.verify(JdbcSink.cursorsIn(target.dataSource(), store)) : store.verify();
  }

  /** The checks that end every case. */
  void conclude(Outcome expected) {
    assertTrue(shown.contains(expected), "The case did not show that it " + expected);
    for (Fault fault : stage.faults()) {
      if (!spare.contains(fault)) {
        assertTrue(fault.fired(), "The fault did not fire: " + fault);
        note("fired: " + fault);
      }
    }
    Verification verification = verify();
    assertEquals(
        damaged, !verification.isSound(), "Damage, by the verifier: " + verification.damage());
    note(damaged ? "verifier: " + verification.damage().get(0).detail() : "verifier: sound");
  }

  private void awaitDrained(Collection<String> tables) {
    for (String table : tables) {
      Await.until(
          "the checkpoint of " + table + " reaches its last frame", () -> probe().isDrained(table));
    }
  }

  private List<Object> targetState(Collection<String> tables) throws Exception {
    List<Audit.Line> audit = Audit.read(target);
    List<Object> state = new ArrayList<>();
    for (String table : tables) {
      state.add(comparison.targetState(table));
      state.add(audit.stream().filter(line -> Audit.concerns(line.what(), table)).toList());
    }
    return state;
  }
}
