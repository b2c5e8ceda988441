package io.sharedcapture.store.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.sql.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Creates the store's tables and brings them up to this version's format.
 *
 * <p>Each format has one script, which only creates tables. That needs no new privilege, waits for
 * no running process, and changes nothing that an older one reads or writes. MySQL commits each DDL
 * statement alone, so a script must be safe to run again, and its version is recorded last.
 *
 * <p>{@code capture_migration} lists the scripts that have run. {@code capture_format} holds the
 * least format that a process must know, which rises only when older processes would go wrong.
 */
public final class StoreFormat {
  /** A query for the least format that a process must know, to be given to {@link #require}. */
  public static final String LEAST_TO_KNOW = "SELECT MAX(version) FROM capture_format";

  /** The format that this version of the library writes. */
  static final int VERSION = 2;

  private static final int LOCK_WAIT_SECONDS = 15;
  private static final Pattern CREATES = Pattern.compile("CREATE TABLE IF NOT EXISTS (\\w+)");

  private static final List<String> TABLES_OF_EVERY_CAPTURE =
      List.of("capture_root", "capture_stream", "capture_frame");

  private StoreFormat() {}

  /** Migrates the connection's database as needed, and returns its name. */
  public static String prepare(Sql sql) throws SQLException {
    String database = database(sql);
    long found = found(sql);
    if (found < VERSION) {
      migrateFrom(sql, found);
    }
    return database;
  }

  /** Returns the name of a database that holds a store, and leaves its format as it is. */
  public static String requireStore(Sql sql) throws SQLException {
    String database = database(sql);
    if (Collections.disjoint(tables(sql), TABLES_OF_EVERY_CAPTURE)) {
      throw noStore(database);
    }
    found(sql);
    return database;
  }

  /** Returns the format whose tables the store has, and refuses a store that is too new to use. */
  public static long found(Sql sql) throws SQLException {
    List<String> present = tables(sql);
    long least = present.contains("capture_format") ? sql.number(LEAST_TO_KNOW) : 0;
    require(least);
    return least > 0 && present.contains("capture_migration")
        ? Math.max(least, sql.number("SELECT MAX(version) FROM capture_migration"))
        : least;
  }

  /** Refuses a store whose processes must know a later format than this library does. */
  public static void require(long leastToKnow) {
    if (leastToKnow > VERSION) {
      throw new CaptureException(
          Reason.STORE_FORMAT_NEWER,
          "The store has format " + leastToKnow + ", and this library knows up to " + VERSION + ".",
          "Upgrade the library.");
    }
  }

  /** Creates any of the store's tables that has been lost, empty. */
  public static int recreateLostTables(Sql sql) throws SQLException {
    found(sql);
    migrateFrom(sql, 0);
    return VERSION;
  }

  /** Returns whether the store has no trace of a capture, not even a damaged one. */
  public static boolean lacksCapture(Sql sql, long capture) throws SQLException {
    List<String> present = tables(sql);
    for (String table : TABLES_OF_EVERY_CAPTURE) {
      if (present.contains(table)
          && sql.number("SELECT 1 FROM " + table + " WHERE capture = ? LIMIT 1", capture) == 1) {
        return false;
      }
    }
    return true;
  }

  /** Returns the names of the captures in the connection's database. */
  static List<String> captureNames(Sql sql) throws SQLException {
    return tables(sql).contains("capture_root")
        ? sql.list("SELECT name FROM capture_root ORDER BY name", row -> row.getString(1))
        : List.of();
  }

  /** Returns the tables that the scripts create. */
  static List<String> allTables() {
    return LongStream.rangeClosed(1, VERSION)
        .mapToObj(version -> String.join("\n", script(version)))
        .flatMap(script -> CREATES.matcher(script).results())
        .map(table -> table.group(1))
        .toList();
  }

  /** Returns the tables whose every row has a {@code capture}. */
  static List<String> tablesOfCaptures() {
    return allTables().stream()
        .filter(table -> !table.matches("capture_(format|migration)"))
        .toList();
  }

  static CaptureException noStore(String database) {
    return new CaptureException(
        Reason.UNKNOWN_CAPTURE,
        "The database " + database + " holds no store.",
        "Check the URL. A store is created by the process that runs its capture.");
  }

  private static void migrateFrom(Sql sql, long found) throws SQLException {
    String lock = "shared_capture.format." + Integer.toHexString(database(sql).hashCode());
    if (sql.number("SELECT GET_LOCK(?, ?)", lock, LOCK_WAIT_SECONDS) != 1) {
      throw new CaptureException(
          Reason.STORE_UNAVAILABLE,
          "Another process has been creating the store's tables for " + LOCK_WAIT_SECONDS + " s.",
          "Try again. If it lasts, end the session that holds the lock " + lock + ".");
    }
    try {
      for (long version = found + 1; version <= VERSION; version++) {
        for (String statement : script(version)) {
          sql.execute(statement);
        }
        String record = version == 1 ? "capture_format" : "capture_migration";
        sql.update("INSERT IGNORE INTO " + record + " (version) VALUES (?)", version);
      }
    } finally {
      sql.number("SELECT RELEASE_LOCK(?)", lock);
    }
  }

  private static String database(Sql sql) throws SQLException {
    return requireName(
        sql.first("SELECT IFNULL(DATABASE(), '')", row -> row.getString(1)).orElse(""));
  }

  static String requireName(String database) {
    if (database.isEmpty()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The store's URL or data source names no database.",
          "Name one after the port, as in jdbc:mysql://HOST:3306/capture_state.");
    }
    return database;
  }

  private static List<String> tables(Sql sql) throws SQLException {
    return sql.list(
        """
        SELECT table_name FROM information_schema.tables
        WHERE table_schema = DATABASE() AND table_name LIKE 'capture%'""",
        row -> row.getString(1));
  }

  private static List<String> script(long version) {
    try (InputStream in = StoreFormat.class.getResourceAsStream("format-" + version + ".sql")) {
      return List.of(
          new String(Objects.requireNonNull(in).readAllBytes(), UTF_8).strip().split(";\\R"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
