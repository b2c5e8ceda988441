package io.sharedcapture.store.internal;

import static io.sharedcapture.store.internal.Arguments.required;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.frame.Digest;
import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.jdbc.StoreConnections;
import io.sharedcapture.store.internal.jdbc.StoreFormat;
import io.sharedcapture.store.internal.log.Tables;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.registry.Presence;
import java.sql.SQLException;
import java.util.function.Supplier;

/** What everything that works on one open store shares. */
public final class StoreParts implements AutoCloseable {
  private static final int MAX_NAME_LENGTH = 64;

  /** Work on this capture's tables. */
  public interface Work<T> {
    T run(Tables tables) throws SQLException;
  }

  private final StoreConnections connections;
  private final String name;
  private final String database;

  /**
   * The number under which the capture's rows are stored. It follows from the name, so a capture
   * that has lost its root row is still told from a new one.
   */
  private final long key;

  private final Signals signals = new Signals();
  private final Presence presence;

  private StoreParts(StoreConnections connections, String name, String database) {
    this.connections = connections;
    this.name = name;
    this.database = database;
    this.key = hash(name);
    this.presence = new Presence(connections);
  }

  /** Opens a capture, and creates the store's tables if they are missing. */
  public static StoreParts open(Supplier<StoreConnections> opener, String name) {
    return open(opener, name, StoreFormat::prepare);
  }

  /** Opens a capture that has been started before, in whichever format it has. */
  public static StoreParts openExisting(Supplier<StoreConnections> opener, String name) {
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

  public static StoreParts behind(StoreFront store) {
    return store.parts;
  }

  private static StoreParts open(
      Supplier<StoreConnections> opener, String name, Sql.Work<String> prepareDatabase) {
    if (required(name, "capture's name").isBlank() || name.length() > MAX_NAME_LENGTH) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The capture's name is blank or has over " + MAX_NAME_LENGTH + " characters.",
          "Choose another name.");
    }
    StoreConnections connections = opener.get();
    try {
      return new StoreParts(connections, name, connections.use(prepareDatabase));
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  public String name() {
    return name;
  }

  /** Returns the name of the server-wide lock that the capture's owner holds. */
  public String ownerLock() {
    return "shared_capture.owner." + Long.toHexString(hash(database + "\0" + name));
  }

  /** Returns whether a reader in any process holds the capture now. */
  public boolean isOwned(Sql sql) throws SQLException {
    return sql.number("SELECT IS_FREE_LOCK(?)", ownerLock()) == 0;
  }

  public StoreConnections connections() {
    return connections;
  }

  public Signals signals() {
    return signals;
  }

  public Presence presence() {
    return presence;
  }

  public Intents intents() {
    return new Intents(this);
  }

  public Tables tables(Sql sql) {
    return new Tables(sql, key);
  }

  /** Runs statements that each commit by themselves. */
  public <T> T use(Work<T> work) {
    return connections.use(sql -> work.run(tables(sql)));
  }

  /** Runs queries in one consistent snapshot. */
  public <T> T snapshot(Work<T> work) {
    return connections.snapshot(sql -> work.run(tables(sql)));
  }

  /** Runs one short step of a long job, in a snapshot of its own. */
  public <T> T stepOfLongJob(Work<T> work) {
    return connections.stepOfLongJob(sql -> work.run(tables(sql)));
  }

  /** Runs one transaction, which should begin by locking the root row. */
  public <T> T transaction(Work<T> work) {
    return connections.transaction(sql -> work.run(tables(sql)));
  }

  @Override
  public void close() {
    presence.close();
    connections.close();
    signals.registryChanged();
  }

  private static long hash(String text) {
    return new ByteReader(Digest.of(text.getBytes(UTF_8)).bytes()).bigEndian(8) >>> 1;
  }
}
