package io.sharedcapture.store.internal.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/**
 * Creates the store's tables and brings them up to this version's format.
 *
 * <p>Each format has one script, which starts from the format before it. MySQL commits each DDL
 * statement alone, so a script must be safe to run again, and its version is recorded last.
 */
public final class StoreFormat {
  /** The format that this version of the library writes. */
  public static final int VERSION = 1;

  private StoreFormat() {}

  /** Migrates the connection's database as needed, and returns its name. */
  public static String prepare(Sql sql) throws SQLException {
    String database =
        sql.first("SELECT IFNULL(DATABASE(), '')", row -> row.getString(1)).orElse("");
    if (database.isEmpty()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The store's URL or data source names no database.",
          "Name one after the port, as in jdbc:mysql://HOST:3306/capture_state.");
    }
    long found = storedVersion(sql);
    if (found > VERSION) {
      throw new CaptureException(
          Reason.STORE_FORMAT_NEWER,
          "The store has format " + found + ", and this library knows up to " + VERSION + ".",
          "Upgrade the library.");
    }
    for (long version = found + 1; version <= VERSION; version++) {
      for (String statement : script(version)) {
        sql.execute(statement);
      }
      sql.update("INSERT IGNORE INTO capture_format (version) VALUES (?)", version);
    }
    return database;
  }

  /** Creates any of the store's tables that has been lost, empty. */
  public static int recreateLostTables(Sql sql) throws SQLException {
    for (long version = 1; version <= VERSION; version++) {
      for (String statement : script(version)) {
        sql.execute(statement);
      }
    }
    return VERSION;
  }

  private static long storedVersion(Sql sql) throws SQLException {
    long tables =
        sql.number(
            """
            SELECT COUNT(*) FROM information_schema.tables
            WHERE table_schema = DATABASE() AND table_name = 'capture_format'""");
    return tables == 0 ? 0 : sql.number("SELECT MAX(version) FROM capture_format");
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
