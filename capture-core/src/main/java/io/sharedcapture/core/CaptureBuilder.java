package io.sharedcapture.core;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.account.Credentials;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.owner.Inspection;
import io.sharedcapture.core.internal.owner.Leaving;
import io.sharedcapture.core.internal.owner.StartUp;
import io.sharedcapture.core.internal.owner.Supervisor;
import io.sharedcapture.core.internal.owner.Watermark;
import io.sharedcapture.core.internal.server.DefaultStore;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.internal.Doors;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A capture's settings. Only the source is required, and a bad value is refused with {@code
 * INVALID_ARGUMENT}. It is for one thread. It can be used again: a capture keeps the settings that
 * it was started with.
 */
public final class CaptureBuilder {
  private static final long MIB = 1 << 20;
  private static final long FIRST_DEFAULT_SERVER_ID = 1L << 30;

  private @Nullable JdbcUrl source;
  private @Nullable CaptureStore store;
  private @Nullable String name;
  private TableName controlTable = new TableName("shared_capture", "markers");
  private @Nullable Long serverId;
  private Duration timeout = Duration.ofMinutes(1);
  private Duration lease = Duration.ofSeconds(10);
  private boolean standsBy = true;
  private boolean allowsSameServer;
  private boolean allowsBinlogFilter;
  private @Nullable Long logBudget;
  private @Nullable Long stagingLimit;
  private Duration replayWindow = Duration.ofMinutes(10);
  private boolean parks = true;
  private int commitChanges = 100_000;
  private int concurrentLoads = 2;
  private int chunkRows = 20_000;
  private long chunkBytes = 4 * MIB;
  private long loadRowsPerSecond = Long.MAX_VALUE;
  private Consumer<ReaderStatus> listener = status -> {};

  CaptureBuilder() {}

  /**
   * Names the source, with the user and password in the URL. The binlog connection is opened with
   * this URL too, and its {@code socketTimeout}, by default 20 s, is how long that may be silent.
   */
  public CaptureBuilder source(String jdbcUrl) {
    source = JdbcUrl.parse(jdbcUrl);
    return this;
  }

  /** Names the source, with the account given apart. */
  public CaptureBuilder source(String jdbcUrl, String user, String password) {
    source = JdbcUrl.parse(jdbcUrl).withAccount(user, password);
    return this;
  }

  /**
   * Names the source, with credentials that may change, such as a rotated password or an IAM token.
   * The supplier is asked for each new connection, also to the store if none is named.
   */
  public CaptureBuilder source(String jdbcUrl, Supplier<Credentials> credentials) {
    source = JdbcUrl.parse(jdbcUrl).withAccount(credentials);
    return this;
  }

  /**
   * Names the capture, so that several can keep their logs on one source; {@code default} by
   * default. A {@linkplain #store store} that is named has the name that it was opened with.
   */
  public CaptureBuilder name(String captureName) {
    name = required(captureName, "capture's name");
    return this;
  }

  /**
   * Names the store, which the caller closes after the capture. Without one, the log is kept in the
   * database {@code shared_capture} on the source's server.
   */
  public CaptureBuilder store(CaptureStore captureStore) {
    store = captureStore;
    return this;
  }

  /**
   * Names the one table that is written on a source without GTIDs; {@code shared_capture.markers}
   * by default. With GTIDs it is neither needed nor created.
   */
  public CaptureBuilder controlTable(String table) {
    controlTable = TableName.parse(table);
    return this;
  }

  /** Sets the replica server id. The default is random and above 2<sup>30</sup>. */
  public CaptureBuilder serverId(long id) {
    serverId = within("serverId", id, 1, 0xFFFF_FFFFL);
    return this;
  }

  /** Sets how long subscribe, unsubscribe and reload wait; one minute by default. */
  public CaptureBuilder timeout(Duration time) {
    within("timeout, in milliseconds,", TimeUnit.MILLISECONDS.convert(time), 0, Long.MAX_VALUE);
    timeout = time;
    return this;
  }

  /** Sets how long a frozen reader keeps the capture, in whole seconds; 10 by default. */
  public CaptureBuilder lease(Duration time) {
    lease = Duration.ofSeconds(within("lease, in seconds,", time.toSeconds(), 2, 3600));
    return this;
  }

  /** Makes {@link #start} fail if another reader is live, rather than stand by. */
  public CaptureBuilder refuseIfOwned() {
    standsBy = false;
    return this;
  }

  /**
   * Allows a store that is named to be on the source's server. That is otherwise taken for a
   * mistake, unless its database is {@code shared_capture}.
   */
  public CaptureBuilder allowSameServer() {
    allowsSameServer = true;
    return this;
  }

  /**
   * Allows a source with {@code binlog-do-db} or {@code binlog-ignore-db}. It does not log DDL from
   * a session whose default database is filtered out, and nothing can tell. So every ALTER, RENAME,
   * TRUNCATE and DROP of a subscribed table must run with that table's database as the default.
   */
  public CaptureBuilder allowBinlogFilter() {
    allowsBinlogFilter = true;
    return this;
  }

  /**
   * Sets the most that the log may hold, compressed; by default 1 GiB, and 4 GiB in a store that is
   * named.
   */
  public CaptureBuilder logBudget(long bytes) {
    logBudget = within("logBudget", bytes, 16 << 10, Long.MAX_VALUE);
    return this;
  }

  /**
   * Never parks a subscription whose consumer is away or slow. Its changes then fill the whole
   * budget, after which capture waits for it, for all tables. So the binlog is needed for less
   * long.
   */
  public CaptureBuilder withoutParking() {
    parks = false;
    return this;
  }

  /**
   * Sets the most compressed bytes of uncommitted transactions that are staged; by default 4 GiB,
   * and 16 GiB in a store that is named. A transaction that goes past it is a gap on its tables.
   */
  public CaptureBuilder stagingLimit(long bytes) {
    stagingLimit = within("stagingLimit", bytes, 1, Long.MAX_VALUE);
    return this;
  }

  /**
   * Sets how long after they were stored consumed changes are kept, for a rewind; ten minutes by
   * default.
   */
  public CaptureBuilder replayWindow(Duration time) {
    within(
        "replayWindow, in milliseconds,", TimeUnit.MILLISECONDS.convert(time), 0, Long.MAX_VALUE);
    replayWindow = time;
    return this;
  }

  /** Sets the number of changes at which a store commit is cut; 100,000 by default, or 8 MiB. */
  public CaptureBuilder commitLimit(int changes) {
    commitChanges = (int) within("commitLimit", changes, 1, Integer.MAX_VALUE);
    return this;
  }

  /** Sets how many tables are read at once by initial loads; 2 by default. */
  public CaptureBuilder concurrentLoads(int tables) {
    concurrentLoads = (int) within("concurrentLoads", tables, 1, 64);
    return this;
  }

  /** Bounds a load's chunks; 20,000 rows and 4 MiB by default. */
  public CaptureBuilder loadChunk(int rows, long bytes) {
    chunkRows = (int) within("loadChunk's rows", rows, 1, 1_000_000);
    chunkBytes = within("loadChunk's bytes", bytes, 1, 16 * MIB);
    return this;
  }

  /** Limits the rows that all loads together read in a second; by default there is no limit. */
  public CaptureBuilder loadRate(long rowsPerSecond) {
    loadRowsPerSecond = within("loadRate", rowsPerSecond, 1, Long.MAX_VALUE);
    return this;
  }

  /**
   * Reports each change of the reader's health or problem. It is called on the reader's threads,
   * which wait for it, so it must not wait for them. It may close the capture. What it throws is
   * logged.
   */
  public CaptureBuilder listener(Consumer<ReaderStatus> statusListener) {
    listener = required(statusListener, "listener");
    return this;
  }

  /**
   * Starts the capture, and returns once it reads or stands by. Its thread keeps the JVM alive
   * until it is closed.
   *
   * @throws CaptureException if a server cannot be reached or is unfit, or if resuming would not be
   *     safe. The store is then as it was
   */
  public SharedCapture start() {
    CaptureSettings settings = settings();
    if (store == null) {
      check().requireFit(); // Before the store is created.
    }
    CaptureStore used = store != null ? store : defaultStore().open(captureName());
    Runnable release = store != null ? () -> {} : used::close;
    try {
      return new SharedCapture(
          used, release, settings, Supervisor.start(Doors.of(used).writing(), settings));
    } catch (RuntimeException | Error e) {
      release.run();
      throw e;
    }
  }

  /**
   * Checks both servers' settings and privileges, takes a lock on each and asks for the binlog. If
   * all that passes, a source without GTIDs gets its control table; otherwise nothing is written.
   * Only {@link #start} finds a lost binlog or a damaged log.
   *
   * @throws CaptureException if a server cannot be reached, or refuses the account
   */
  public CheckResult check() {
    if (store != null) {
      return Inspection.of(settings(), Doors.of(store).writing()).check();
    }
    return defaultStore()
        .refusal()
        .map(problem -> new CheckResult(List.of(problem), List.of()))
        .orElseGet(() -> Inspection.of(settings(), defaultStore().url()).check());
  }

  /**
   * Checks as {@link #check()} does, for a store that has not been opened: opening one creates its
   * database and tables, and this does not.
   *
   * @param storeUrl as for {@link CaptureStore#open(String, String)}
   */
  public CheckResult check(String storeUrl) {
    JdbcUrl url = JdbcUrl.parse(storeUrl);
    return Inspection.of(settings(url.database()), url).check();
  }

  /**
   * Gives up every change between the last one stored and the source's present, even if it could
   * still be read. It is the way on after a purged binlog or damage to the store. The capture then
   * resumes from the present, and reloads every subscription. Readers that were refused go on by
   * themselves; one that is reading must be closed first. An ended subscription whose changes are
   * damaged is dropped.
   *
   * @return the names of the subscriptions that will be reloaded
   */
  public List<String> acceptGapNow() {
    return inExistingStore(access -> new StartUp(access, settings()).acceptGap());
  }

  /**
   * Waits as {@link SharedCapture#awaitCaughtUp} does, without starting a capture, for the reader
   * of another process. The source's account needs only {@code REPLICATION CLIENT}. With GTIDs, the
   * source may be the primary of the server that is read, or another of its replicas.
   */
  public void awaitCaughtUp(Duration limit) {
    inExistingStore(
        access -> {
          new Watermark(access, settings(), place -> false).await(limit);
          return true;
        });
  }

  /**
   * Removes the capture for good: its log and subscriptions, and its cursors in these targets of
   * JDBC sinks. With a store's last capture go the store's tables, and what was created on the
   * source. No copy's rows are touched. If a store is named, the source need not be. A call that
   * was cut off is made again.
   *
   * @return a sentence for each thing that it had to leave, such as a table that it may not drop
   * @throws CaptureException with {@code OWNED_ELSEWHERE} while a reader or a consumer is live, and
   *     then nothing is removed
   */
  public List<String> remove(DataSource... targets) {
    List<DataSource> all =
        Stream.of(required(targets, "target")).map(each -> required(each, "target")).toList();
    requireOneName();
    if (store == null) {
      defaultStore().requireNoCopy();
    }
    return inExistingStore(access -> new Leaving(access, source, controlTable, lease).run(all));
  }

  private <T> T inExistingStore(Function<WriteAccess, T> work) {
    if (store != null) {
      return work.apply(Doors.of(store).writing());
    }
    try (CaptureStore own = defaultStore().openExisting(captureName())) {
      return work.apply(Doors.of(own).writing());
    }
  }

  private DefaultStore defaultStore() {
    return new DefaultStore(given(source, "source"));
  }

  private String captureName() {
    return Objects.requireNonNullElse(name, CaptureStore.DEFAULT_NAME);
  }

  private void requireOneName() {
    if (store != null && name != null && !name.equals(store.captureName())) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The capture is named "
              + name
              + ", and its store was opened for "
              + store.captureName()
              + ".",
          "Leave out name(...): a store brings its own.");
    }
  }

  private CaptureSettings settings() {
    requireOneName();
    return settings(
        store == null ? CaptureStore.DEFAULT_DATABASE : Doors.of(store).writing().database());
  }

  private CaptureSettings settings(String storesDatabase) {
    // Beside the application, a full disk would stop more than the capture.
    long budget = (store == null ? 1024 : 4096) * MIB;
    return new CaptureSettings(
        given(source, "source"),
        controlTable,
        serverId != null
            ? serverId
            : FIRST_DEFAULT_SERVER_ID + RandomIds.next() % FIRST_DEFAULT_SERVER_ID,
        timeout,
        lease,
        standsBy,
        store == null && storesDatabase.equals(CaptureStore.DEFAULT_DATABASE),
        allowsSameServer || storesDatabase.equals(CaptureStore.DEFAULT_DATABASE),
        allowsBinlogFilter,
        Objects.requireNonNullElse(logBudget, budget),
        parks,
        Objects.requireNonNullElse(stagingLimit, 4 * budget),
        replayWindow,
        commitChanges,
        new CaptureSettings.Loads(concurrentLoads, chunkRows, chunkBytes, loadRowsPerSecond),
        listener);
  }

  private static <T> T given(@Nullable T value, String setting) {
    if (value == null) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The capture has no " + setting + ".",
          "Call " + setting + "(...) on its builder.");
    }
    return value;
  }

  private static long within(String setting, long value, long least, long most) {
    if (value < least || value > most) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The setting " + setting + " is " + value + ".",
          most >= Integer.MAX_VALUE && value < least
              ? "Make it at least " + least + "."
              : "Make it from " + least + " to " + most + ".");
    }
    return value;
  }
}
