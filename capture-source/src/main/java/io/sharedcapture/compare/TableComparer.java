package io.sharedcapture.compare;

import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Compares a MySQL table with its copy in MySQL or PostgreSQL, while they are being written. For
 * PostgreSQL, every row of the source crosses the network. Two MySQL servers checksum ranges of the
 * key, and only the keys and digests of a range that differs cross the network. It writes nothing,
 * takes no lock, needs only SELECT, and its memory does not grow with the table.
 *
 * <p>A row that differs may only be on its way, so it is read again until it agrees. It counts as a
 * difference only if neither side's row changes across a {@linkplain #withCatchUp catch-up}.
 * Without one, nothing tells a difference from a target that is behind, and the row is reported as
 * undecided.
 *
 * <p>It is immutable, and holds nothing open: each comparison uses one connection to each server.
 */
public final class TableComparer {
  private final DataSource source;
  private final DataSource target;
  private final Settings settings;

  /** Waits for whatever feeds the target. */
  @FunctionalInterface
  public interface CatchUp {
    /**
     * Returns once the target has all that the source had committed when this was called.
     *
     * @throws io.sharedcapture.error.CaptureException with {@code TIMEOUT} if the time runs out
     */
    void await(Duration timeout);
  }

  private TableComparer(DataSource source, DataSource target, Settings settings) {
    this.source = source;
    this.target = target;
    this.settings = settings;
  }

  /** Names the servers, each with its user and password in the URL. */
  public static TableComparer between(String sourceUrl, String targetUrl) {
    return new TableComparer(
        JdbcUrl.parse(sourceUrl).dataSource(),
        targetUrl != null && targetUrl.startsWith("jdbc:postgresql:")
            ? PostgresWalk.dataSource(targetUrl)
            : JdbcUrl.parse(targetUrl).dataSource(),
        Settings.defaults());
  }

  /** Uses the host's data sources, and hands connections back as it found them. */
  public static TableComparer between(DataSource source, DataSource target) {
    return new TableComparer(source, target, Settings.defaults());
  }

  /** Bounds the rows of one checksum; 20,000 by default. Wide rows get fewer by themselves. */
  public TableComparer withChunkRows(int rows) {
    return with(
        new Settings(
            rows,
            settings.keyLimit(),
            settings.timeout(),
            settings.catchUp(),
            settings.substitutes()));
  }

  /** Sets how many differing keys, and how many undecided ones, are reported; 100 by default. */
  public TableComparer withKeyLimit(int keys) {
    return with(
        new Settings(
            settings.chunkRows(),
            keys,
            settings.timeout(),
            settings.catchUp(),
            settings.substitutes()));
  }

  /**
   * Sets how long rows are tried before they are undecided, and how long each catch-up may take; 30
   * s by default. The time starts again whenever a row arrives late, so a long lag is waited out.
   */
  public TableComparer withTimeout(Duration time) {
    return with(
        new Settings(
            settings.chunkRows(),
            settings.keyLimit(),
            time,
            settings.catchUp(),
            settings.substitutes()));
  }

  /**
   * Sets what proves that the target has caught up. It is called only if rows differ. If nothing
   * feeds the target, it need do nothing.
   *
   * <pre>{@code
   * comparer.withCatchUp(timeout -> {
   *   capture.awaitCaughtUp(timeout);
   *   consumer.awaitDelivered("orders", timeout);
   * });
   * }</pre>
   */
  public TableComparer withCatchUp(CatchUp catchUp) {
    return with(
        new Settings(
            settings.chunkRows(),
            settings.keyLimit(),
            settings.timeout(),
            catchUp,
            settings.substitutes()));
  }

  /**
   * Expects what a sink with these substitutes writes to PostgreSQL. Without them, such a row
   * differs.
   */
  public TableComparer withSubstitutes(Substitutes substitutes) {
    return with(
        new Settings(
            settings.chunkRows(),
            settings.keyLimit(),
            settings.timeout(),
            settings.catchUp(),
            substitutes));
  }

  /** Compares all columns of two tables that are named as in SQL, such as {@code shop.orders}. */
  public Comparison compare(String sourceTable, String targetTable) {
    return compare(TablePair.of(sourceTable, targetTable));
  }

  /**
   * Compares two tables. A column may be wider in the target, or have another character set.
   *
   * @throws io.sharedcapture.error.CaptureException if a server fails, if the source table is
   *     missing or has no key, and with {@code TARGET_UNFIT} if the target lacks the table, a
   *     column or a like unique key
   */
  public Comparison compare(TablePair tables) {
    try (Server from = Server.open(Server.Role.SOURCE, source);
        Server to = Server.open(Server.Role.TARGET, target)) {
      if (to.isPostgres()) {
        return new PostgresWalk(from, to, tables, settings).run();
      }
      try (Sides sides = Alignment.of(from, to, tables).sides()) {
        return new Walk(sides, settings).run();
      }
    }
  }

  private TableComparer with(Settings changed) {
    return new TableComparer(source, target, changed);
  }
}
