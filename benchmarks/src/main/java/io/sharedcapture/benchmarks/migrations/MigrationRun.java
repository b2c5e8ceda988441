package io.sharedcapture.benchmarks.migrations;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rounds of random migrations and writes, each with one hazard. After each round the copies must
 * come to have their sources' columns, indexes and bytes. The seed chooses all but the timing.
 */
public final class MigrationRun implements AutoCloseable {
  /** What happens in the middle of a round. */
  public enum Hazard {
    /** SIGKILL just as the consumer has sent an ALTER, or soon if it sends none. */
    CONSUMER_KILLED,
    /** SIGKILL, so that the next reader finds DDL in its backlog. */
    READER_KILLED,
    /** The reader is killed while an XA transaction is prepared. */
    XA,
    /** Every table is reloaded, and the consumer is killed meanwhile. */
    RELOAD,
    /** The consumer stays away until the reader waits for room. */
    BUDGET_SPENT
  }

  private static final List<String> TABLES = List.of("t0", "t1", "t2");
  private static final String BALLAST = "ballast";
  private static final int STEPS = 12;

  private final ServerPair servers;
  private final long seed;
  private final Random random;
  private final RandomSql sql;
  private final String database;
  private final CaptureStore store;
  private final Application application;
  private final Copies copies;
  private final Map<String, Integer> counts = new TreeMap<>();
  private ChildJvm reader;
  private ChildJvm consumer;

  /** Starts a run whose copies are in PostgreSQL, or without that on the store's server. */
  public MigrationRun(ServerPair servers, @Nullable PostgresServer postgres, long seed)
      throws SQLException {
    this.servers = servers;
    this.seed = seed;
    random = new Random(seed);
    sql = new RandomSql(random);
    database = servers.source().createDatabase("migrations");

    servers.state().execute("CREATE DATABASE " + database + "_state");
    store = CaptureStore.open(servers.state().url(database + "_state"), Mirroring.CAPTURE);
    application = new Application(servers.source(), database);
    copies =
        postgres == null
            ? MySqlCopies.create(servers.state(), database)
            : PostgresCopies.create(postgres);
    RandomSql.PARENT.forEach(application::run);
    TABLES.forEach(table -> application.run(sql.create(table)));
    application.run("CREATE TABLE " + BALLAST + " (id INT PRIMARY KEY, noise BLOB)");
    application.run("INSERT INTO " + BALLAST + " VALUES (1, '')");
    reader = start("reader");
    store.subscribe(
        mirrored().map(table -> SubscriptionRequest.of(table, database + "." + table)).toList(),
        Await.PATIENCE);
    consumer = start("consumer");
  }

  /** Runs rounds of every kind for some time, and returns whether all held. */
  public static boolean soak(Duration length, long seed, boolean toPostgres) throws SQLException {
    System.out.println("Migrating for " + length.toSeconds() + " s, with seed " + seed + ".");
    long began = System.nanoTime();
    try (ServerPair servers = ServerPair.start();
        PostgresServer postgres = toPostgres ? PostgresServer.start() : null;
        MigrationRun run = new MigrationRun(servers, postgres, seed)) {
      for (int round = 0; System.nanoTime() - began < length.toNanos(); round++) {
        run.round(Hazard.values()[round % Hazard.values().length]);
      }
      System.out.println("The migration test passed: " + run.counts());
      return true;
    } catch (AssertionError e) {
      System.out.println("FAILED: " + e.getMessage());
      return false;
    }
  }

  /** Runs a round, and throws an {@link AssertionError} unless the copies catch up exactly. */
  public void round(Hazard hazard) {
    work();
    switch (hazard) {
      case CONSUMER_KILLED -> killConsumerAtAnAlter();
      case READER_KILLED -> withoutReader(this::work);
      case XA -> prepareAcrossAKill();
      case RELOAD -> reloadAcrossAKill();
      case BUDGET_SPENT -> spendBudget();
    }
    work();
    count(hazard.name());
    mirrored().forEach(this::awaitEqual);
  }

  /** Returns how often each thing has happened. */
  public Map<String, Integer> counts() {
    counts.put(
        "reloads",
        store.subscriptions().stream().mapToInt(each -> (int) each.generation() - 1).sum());
    return counts;
  }

  @Override
  public void close() throws SQLException {
    reader.close();
    consumer.close();
    store.close();
    application.close();
    copies.close();
  }

  private void work() {
    for (int step = 0; step < STEPS; step++) {
      application.run("BEGIN");
      write();
      application.run(random.nextInt(15) == 0 ? "ROLLBACK" : "COMMIT");
      for (String statement : sql.migrate(source(sql.pick(TABLES)))) {
        count(application.attempt(statement) ? "DDL" : "refused DDL");
      }
    }
  }

  private void write() {
    for (String table : List.of(sql.pick(TABLES), sql.pick(TABLES))) {
      List<Table.Column> columns = source(table).columns();
      for (int i = 0; i < 3; i++) {
        count(application.attempt(sql.write(table, columns)) ? "writes" : "refused writes");
      }
    }
  }

  /** Lets a new consumer at a backlog, so that this thread is free to watch it. */
  private void killConsumerAtAnAlter() {
    consumer.close();
    work();
    long alters = copies.alters() + random.nextInt(4);
    consumer = start("consumer");
    if (Await.within(Duration.ofSeconds(6), () -> copies.alters() > alters)) {
      count("kills at an ALTER");
    }
    consumer.close();
    consumer = start("consumer");
  }

  private void withoutReader(Runnable meanwhile) {
    reader.close();
    meanwhile.run();
    reader = start("reader");
  }

  private void prepareAcrossAKill() {
    String xid = " '" + database + "'";
    application.run("XA START" + xid);
    write();
    application.run("XA END" + xid);
    application.run("XA PREPARE" + xid);
    servers.source().execute("UPDATE %s.%s SET noise = UUID()".formatted(database, BALLAST));
    awaitEqual(BALLAST); // So the reader has passed the PREPARE.
    withoutReader(
        () -> application.run((random.nextInt(3) > 0 ? "XA COMMIT" : "XA ROLLBACK") + xid));
  }

  private void reloadAcrossAKill() {
    TABLES.forEach(table -> store.reload(table, Await.PATIENCE));
    killConsumerAtAnAlter();
  }

  private void spendBudget() {
    consumer.close();
    String noise = String.join(", ", Collections.nCopies(50, "RANDOM_BYTES(1024)"));
    Await.until(
        "the reader waits for room",
        () -> {
          application.run("UPDATE " + BALLAST + " SET noise = CONCAT(" + noise + ")");
          return store.status().readerProblem().map(Problem::reason).orElse(null)
              == Reason.BUDGET_SPENT;
        });
    work();
    consumer = start("consumer");
  }

  private void awaitEqual(String table) {
    List<String> expected = copies.expected(source(table));
    if (!Await.within(Await.PATIENCE, () -> expected.equals(copy(table)))) {
      List<String> found = copy(table);
      throw new AssertionError(
          """
          With seed %d, %s differs after %s.
          Only in the source: %s
          Only in the copy: %s
          Problems: %s
          Its last migrations:
          %s"""
              .formatted(
                  seed,
                  table,
                  counts(),
                  expected.stream().filter(line -> !found.contains(line)).limit(4).toList(),
                  found.stream().filter(line -> !expected.contains(line)).limit(4).toList(),
                  store.status().subscriptions().stream()
                      .flatMap(status -> status.problem().stream())
                      .toList(),
                  String.join(";\n", application.migrationsOf(table))));
    }
  }

  private List<String> copy(String name) {
    copies.rest();
    try {
      return copies.found(source(name));
    } catch (IllegalStateException missingOrJustAltered) {
      return List.of(missingOrJustAltered.toString());
    }
  }

  private Table source(String table) {
    return new Table(application, database, table);
  }

  private ChildJvm start(String role) {
    String url = role.equals("reader") ? servers.source().url() : copies.url();
    return ChildJvm.start(Mirroring.class, role, servers.state().url(database + "_state"), url);
  }

  private void count(String what) {
    counts.merge(what, 1, Integer::sum);
  }

  private static Stream<String> mirrored() {
    return Stream.concat(TABLES.stream(), Stream.of(BALLAST));
  }
}
