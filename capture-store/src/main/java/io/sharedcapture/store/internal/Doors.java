package io.sharedcapture.store.internal;

import io.sharedcapture.store.internal.jdbc.UnopenedStore;
import io.sharedcapture.store.internal.reading.Presence;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Sql;

/** The ways into one open store for the library's other modules: one to read, and one to write. */
public final class Doors implements AutoCloseable {
  private final Storage storage;
  private final Presence presence;

  public Doors(Storage storage) {
    this.storage = storage;
    this.presence = new Presence(storage);
  }

  public static Doors of(StoreFront store) {
    return store.doors;
  }

  /** Fails as opening and using a store would, and otherwise asks its server. It writes nothing. */
  public static <T> T askServerOfUnopened(JdbcUrl url, Sql.Work<T> work) {
    return UnopenedStore.inspect(url, work);
  }

  /** Returns the access of one more reader of the log. */
  public ReadAccess reading() {
    return new ReadAccess(storage, presence, null);
  }

  /** Returns the access of a reader that displaces earlier ones of the same identity. */
  public ReadAccess reading(String identity) {
    return new ReadAccess(storage, presence, identity);
  }

  public WriteAccess writing() {
    return new WriteAccess(storage);
  }

  @Override
  public void close() {
    presence.close();
    storage.close();
  }
}
