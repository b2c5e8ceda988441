package io.sharedcapture.values.internal.sql;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.protocol.ServerSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * What a MySQL session relies on, in the server and in the driver. Nothing is left to the server's
 * defaults, its {@code init_connect}, a URL or a pool's last user.
 *
 * <p>Applying settings takes one statement, and so does restoring them. Different settings can be
 * nested on one connection, but not the same ones twice.
 */
public final class SessionSettings {
  private static final String MODES =
      "STRICT_ALL_TABLES,STRICT_TRANS_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,"
          + "NO_ENGINE_SUBSTITUTION";

  /** Variables that an older server lacks, with the first version that has each. */
  private static final Map<String, Integer> SINCE =
      Map.of(
          "show_gipk_in_create_table_and_information_schema", 80030,
          "collation_connection", 80000,
          "max_execution_time", 80000,
          "cte_max_recursion_depth", 80000,
          "transaction_isolation", 80000,
          "transaction_read_only", 80000);

  /** No settings, to add some to. */
  public static final SessionSettings NONE = new SessionSettings(Map.of(), Map.of());

  /**
   * Makes statements mean what they say and results arrive whole. The session accepts every value
   * that MySQL can store, and fails rather than alter one. It can be applied inside a transaction.
   */
  public static final SessionSettings EXACT =
      new SessionSettings(
              Map.of(),
              Map.ofEntries(
                  Map.entry(PropertyKey.characterEncoding, "UTF-8"),
                  Map.entry(PropertyKey.maxRows, -1),
                  Map.entry(PropertyKey.padCharsWithSpace, false),
                  Map.entry(PropertyKey.tinyInt1isBit, false),
                  Map.entry(PropertyKey.blobsAreStrings, false),
                  Map.entry(PropertyKey.functionsNeverReturnBlobs, false),
                  Map.entry(PropertyKey.useOldAliasMetadataBehavior, false),
                  Map.entry(PropertyKey.useColumnNamesInFindColumn, false),
                  Map.entry(PropertyKey.cacheResultSetMetadata, false),
                  Map.entry(PropertyKey.processEscapeCodesForPrepStmts, false),
                  Map.entry(PropertyKey.useServerPrepStmts, false),
                  Map.entry(PropertyKey.useCursorFetch, false),
                  Map.entry(PropertyKey.defaultFetchSize, 0),
                  // It would put statements, with their values, into errors.
                  Map.entry(PropertyKey.dumpQueriesOnException, false),
                  // Or the driver asks before each write whether the session is read-only.
                  Map.entry(PropertyKey.useLocalSessionState, true),
                  // A connection that reconnects loses its locks and its transaction unnoticed.
                  Map.entry(PropertyKey.autoReconnect, false)))
          .with("sql_mode", "'" + MODES + "'")
          .with("time_zone", "'+00:00'")
          .with("character_set_client", "'utf8mb4'")
          .with("collation_connection", "'utf8mb4_0900_ai_ci'")
          .with("character_set_results", "NULL")
          .with("lc_messages", "'en_US'")
          .with("sql_select_limit", "18446744073709551615")
          .with("sql_big_selects", "ON")
          .with("sql_safe_updates", "OFF")
          .with("sql_auto_is_null", "OFF")
          .with("max_execution_time", "0")
          .with("group_concat_max_len", "1073741824")
          .with("cte_max_recursion_depth", "1000")
          .with("unique_checks", "ON")
          .with("default_storage_engine", "'InnoDB'")
          .with("sql_quote_show_create", "ON")
          .with("show_gipk_in_create_table_and_information_schema", "ON");

  /** For a transaction in which a user's code works. It bears only on how the transaction ends. */
  static final SessionSettings SHARED =
      NONE.withPlainTransactions().with("autocommit", "OFF").withIdleLimit(Duration.ofSeconds(60));

  /** For a connection that the library has to itself. */
  static final SessionSettings PRIVATE =
      EXACT
          .withPlainTransactions()
          .with("autocommit", "ON")
          .with("transaction_isolation", "'REPEATABLE-READ'");

  /** Turns backslash escapes off, on top of {@link #EXACT}. */
  static final SessionSettings PLAIN_QUOTING =
      NONE.with("sql_mode", "'" + MODES + ",NO_BACKSLASH_ESCAPES'");

  /** Settings that are in force until this is closed. */
  public interface Applied extends AutoCloseable {
    /** Restores what was there before. If that fails, it cuts the connection. */
    @Override
    void close() throws SQLException;
  }

  private final Map<String, String> variables;
  private final Map<PropertyKey, Object> properties;
  private final String saveAndSet;
  private final String restore;

  private SessionSettings(Map<String, String> variables, Map<PropertyKey, Object> properties) {
    this.variables = variables;
    this.properties = properties;
    List<String> names = List.copyOf(variables.keySet());
    String saved = "@capture_" + Integer.toHexString(variables.hashCode()) + "_";
    saveAndSet =
        set(name -> saved + names.indexOf(name) + " = @@session." + name + ", " + assign(name));
    restore = set(name -> "SESSION " + name + " = " + saved + names.indexOf(name));
  }

  /** Adds or replaces a session variable, whose value is written as in SQL. */
  public SessionSettings with(String variable, String value) {
    Map<String, String> changed = new LinkedHashMap<>(variables);
    changed.put(variable, value);
    return new SessionSettings(changed, properties);
  }

  /** Has the server end the session, and free its locks, if this process is silent that long. */
  public SessionSettings withIdleLimit(Duration limit) {
    String seconds = String.valueOf(limit.toSeconds());
    return with("wait_timeout", seconds)
        .with("net_read_timeout", seconds)
        .with("net_write_timeout", seconds);
  }

  /** Applies the settings for good, to a connection that nobody else will get. */
  public void setOn(Connection connection) throws SQLException {
    tellDriver(connection);
    new Sql(connection).execute(set(this::assign));
  }

  /** Applies the settings for a while, to a connection that goes back to its owner. */
  public Applied applyTo(Connection connection) throws SQLException {
    Sql sql = new Sql(connection);
    List<Runnable> undo = tellDriver(connection);
    try {
      sql.execute(saveAndSet);
    } catch (SQLException | RuntimeException e) {
      undo.forEach(Runnable::run);
      throw e;
    }
    return () -> {
      try {
        sql.execute(restore);
      } catch (SQLException | RuntimeException | Error e) {
        sql.abort();
        throw e;
      } finally {
        undo.forEach(Runnable::run);
      }
    };
  }

  private SessionSettings withPlainTransactions() {
    return with("completion_type", "'NO_CHAIN'").with("transaction_read_only", "OFF");
  }

  /**
   * Changes the driver's side of the connection, and returns the steps that change it back. It
   * comes first, or the driver would set a row limit of its own.
   */
  private List<Runnable> tellDriver(Connection connection) throws SQLException {
    List<Runnable> undo = new ArrayList<>();
    if (!connection.isWrapperFor(JdbcConnection.class)) {
      return undo;
    }
    JdbcConnection driver = connection.unwrap(JdbcConnection.class);
    properties.forEach(
        (key, value) -> {
          RuntimeProperty<Object> property = driver.getPropertySet().getProperty(key);
          Object before = property.getValue();
          property.setValue(value);
          undo.add(() -> property.setValue(before));
        });
    String mode = variables.get("sql_mode");
    if (mode != null) {
      // The driver quotes text for the mode that it saw when it connected.
      ServerSession server = driver.getSession().getServerSession();
      Map<String, String> before = server.getServerVariables();
      Map<String, String> now = new HashMap<>(before);
      now.put("sql_mode", mode);
      server.setServerVariables(now);
      undo.add(() -> server.setServerVariables(before));
    }
    return undo;
  }

  private String assign(String variable) {
    return "SESSION " + variable + " = " + variables.get(variable);
  }

  /** The first variable must be one that every version has. */
  private String set(UnaryOperator<String> assignment) {
    return variables.keySet().stream()
        .map(
            name ->
                SINCE.containsKey(name)
                    ? " /*!" + SINCE.get(name) + " , " + assignment.apply(name) + " */"
                    : ", " + assignment.apply(name))
        .collect(joining())
        .replaceFirst("^,", "SET");
  }
}
