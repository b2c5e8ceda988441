package io.sharedcapture.compare;

import static java.util.Objects.requireNonNull;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.catalog.Definition;
import io.sharedcapture.store.internal.catalog.Definitions;
import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.row.SqlValues;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** One connection, set up for exact values, on which each statement sees the latest commits. */
final class Server implements AutoCloseable {
  private static final String SAVE =
      """
      SET @compare_zone = @@time_zone, @compare_results = @@character_set_results,
          @compare_mode = @@sql_mode, @compare_defaults = @@explicit_defaults_for_timestamp,
          @compare_null = @@sql_auto_is_null, @compare_big = @@sql_big_selects,
          @compare_concat = @@group_concat_max_len
          /*!80030 , @compare_gipk = @@show_gipk_in_create_table_and_information_schema */""";
  private static final String RESTORE =
      """
      SET SESSION time_zone = @compare_zone, character_set_results = @compare_results,
          sql_mode = @compare_mode, explicit_defaults_for_timestamp = @compare_defaults,
          sql_auto_is_null = @compare_null, sql_big_selects = @compare_big,
          group_concat_max_len = @compare_concat
          /*!80030 , show_gipk_in_create_table_and_information_schema = @compare_gipk */""";

  /** Errors that name accounts, tables or columns. Others can quote a statement, with its keys. */
  private static final Set<Integer> REFUSALS = Set.of(1044, 1045, 1049, 1054, 1142, 1143, 1146);

  /** Opens or borrows a connection. */
  interface Connector {
    Connection connect() throws SQLException;
  }

  /** Which server this is, and the reasons under which it fails. */
  enum Role {
    SOURCE(Reason.SOURCE_UNAVAILABLE, Reason.SOURCE_UNFIT),
    TARGET(Reason.TARGET_UNAVAILABLE, Reason.TARGET_UNFIT);

    private final Reason unavailable;
    private final Reason unfit;

    Role(Reason unavailable, Reason unfit) {
      this.unavailable = unavailable;
      this.unfit = unfit;
    }

    CaptureException unfit(String what, String remedy) {
      return new CaptureException(unfit, subject() + " " + what, remedy);
    }

    private CaptureException failure(SQLException e) {
      String said = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      if (REFUSALS.contains(e.getErrorCode())) {
        return unfit("refused: " + said + ".", "Check the URL, the account and its SELECT grants.");
      }
      boolean lost = String.valueOf(e.getSQLState()).startsWith("08");
      return new CaptureException(
          unavailable,
          subject() + (lost ? " failed: " + said : " gave error " + e.getErrorCode()) + ".",
          "Check that it can be reached and that the table is not being altered, and compare again.");
    }

    private String subject() {
      return "The " + name().toLowerCase(Locale.ROOT);
    }
  }

  private final Role role;
  private final Connection connection;
  private final boolean hadAutoCommit;

  private Server(Role role, Connection connection) throws SQLException {
    this.role = role;
    this.connection = connection;
    hadAutoCommit = connection.getAutoCommit();
    connection.setAutoCommit(true);
    new Sql(connection).execute(SAVE);
    new Sql(connection).execute(SqlValues.SESSION);
  }

  static Server open(Role role, Connector connector) {
    try {
      Connection connection = connector.connect();
      try {
        return new Server(role, connection);
      } catch (SQLException | RuntimeException e) {
        connection.close();
        throw e;
      }
    } catch (SQLException e) {
      throw role.failure(e);
    }
  }

  Role role() {
    return role;
  }

  <T> T use(Sql.Work<T> work) {
    try {
      return work.run(new Sql(connection));
    } catch (SQLException e) {
      throw role.failure(e);
    }
  }

  String uuid() {
    return use(sql -> sql.first("SELECT @@server_uuid", row -> row.getString(1)).orElseThrow());
  }

  Definition definition(TableName table) {
    return use(sql -> requireNonNull(Definitions.read(connection, List.of(table)).get(table)));
  }

  @Override
  public void close() {
    try (connection) {
      new Sql(connection).execute(RESTORE);
      connection.setAutoCommit(hadAutoCommit);
    } catch (SQLException broken) {
      // A connection that has failed is not used again, and the outcome stands without it.
    }
  }
}
