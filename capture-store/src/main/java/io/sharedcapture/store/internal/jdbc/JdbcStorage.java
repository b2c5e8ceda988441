package io.sharedcapture.store.internal.jdbc;

import static io.sharedcapture.values.internal.Arguments.required;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.storage.Eraser;
import io.sharedcapture.store.internal.storage.Lease;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.store.internal.threads.Signals;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.sql.Sql;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** One capture's rows in the InnoDB tables of a store's database. */
public final class JdbcStorage implements Storage {
  private static final int MAX_NAME_LENGTH = 64;

  private final StoreConnections connections;
  private final String name;
  private final String database;
  private final String ownerLock;

  /**
   * The number under which the capture's rows are stored. It follows from the name, so a capture
   * that has lost its root row is still told from a new one.
   */
  private final long key;

  private final Signals signals = new Signals();

  private JdbcStorage(StoreConnections connections, String name, String database) {
    this.connections = connections;
    this.name = name;
    this.database = database;
    this.ownerLock = "shared_capture.owner." + Long.toHexString(hash(database + "\0" + name));
    this.key = hash(name);
  }

  /** Opens a capture, and creates the store's tables if they are missing. */
  public static Storage open(Supplier<StoreConnections> opener, String name) {
    return open(opener, name, StoreFormat::prepare);
  }

  private static Storage open(
      Supplier<StoreConnections> opener, String name, Sql.Work<String> prepareDatabase) {
    if (required(name, "capture's name").isBlank() || name.length() > MAX_NAME_LENGTH) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The capture's name is blank or has over " + MAX_NAME_LENGTH + " characters.",
          "Choose another name.");
    }
    StoreConnections connections = opener.get();
    try {
      return new JdbcStorage(connections, name, connections.use(prepareDatabase));
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  /** Opens a capture that has been started before, in whichever format it has. */
  public static Storage openExisting(Supplier<StoreConnections> opener, String name) {
    return open(
        opener,
        name,
        sql -> {
          String database = StoreFormat.requireStore(sql);
          if (StoreFormat.lacksCapture(sql, hash(name))) {
            throw new CaptureException(
                Reason.UNKNOWN_CAPTURE,
                "No capture named " + name + " has been started in the store " + database + ".",
                "Check the capture's name and its letter case.");
          }
          return database;
        });
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String database() {
    return database;
  }

  @Override
  public Signals signals() {
    return signals;
  }

  @Override
  public <T> T use(Function<Tables, T> work) {
    return connections.use(sql -> tables(sql).run(work));
  }

  @Override
  public <T> T snapshot(Function<Tables, T> work) {
    return connections.snapshot(sql -> tables(sql).run(work));
  }

  @Override
  public <T> T stepOfLongJob(Function<Tables, T> work) {
    return connections.stepOfLongJob(sql -> tables(sql).run(work));
  }

  @Override
  public <T> T transaction(Function<Tables, T> work) {
    return connections.transaction(sql -> tables(sql).run(work));
  }

  @Override
  public void sourceIs(String serverUuid) {
    connections.sourceIs(serverUuid);
  }

  @Override
  public Optional<Lease> ownerLease(Duration length, Duration wait) {
    return JdbcLease.acquire(connections, this::tables, ownerLock, length, wait);
  }

  @Override
  public Lease consumerLease(Duration length) {
    String lock = "shared_capture.consumer." + Long.toHexString(RandomIds.next());
    return JdbcLease.acquire(connections, this::tables, lock, length, Duration.ZERO).orElseThrow();
  }

  @Override
  public void migrate() {
    connections.use(StoreFormat::prepare);
  }

  @Override
  public void recreateLostTables() {
    connections.use(StoreFormat::recreateLostTables);
  }

  @Override
  public Eraser eraser() {
    return new JdbcEraser(connections, key);
  }

  @Override
  public <T> T askServer(Sql.Work<T> work) {
    connections.renew();
    return connections.use(work);
  }

  @Override
  public void close() {
    connections.close();
    signals.registryChanged();
  }

  private JdbcTables tables(Sql sql) {
    return new JdbcTables(new Statements(sql), key, ownerLock);
  }

  private static long hash(String text) {
    return new ByteReader(Digest.of(text.getBytes(UTF_8)).bytes()).bigEndian(8) >>> 1;
  }
}
