package io.sharedcapture.compare;

import static java.util.Objects.requireNonNull;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.sql.Session;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.sql.DataSource;

/** One connection, set up for exact values, on which each statement sees the latest commits. */
final class Server implements AutoCloseable {
  /** Errors that name accounts, tables or columns. Others can quote a statement, with its keys. */
  private static final Set<Integer> REFUSALS = Set.of(1044, 1045, 1049, 1054, 1142, 1143, 1146);

  private static final String POSTGRES_REFUSALS = "28...|3D000|42501|42P01|42703";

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
      String state = e.getErrorCode() == 0 ? String.valueOf(e.getSQLState()) : "";
      if (this == TARGET && state.startsWith("22")) {
        return unfit(
            "has a column whose type cannot take its source's values (SQL state " + state + ").",
            "Give it a type that does, or leave the column out.");
      } else if (REFUSALS.contains(e.getErrorCode()) || state.matches(POSTGRES_REFUSALS)) {
        return unfit("refused: " + said + ".", "Check the URL, the account and its SELECT grants.");
      }
      boolean lost = SqlErrors.isDisconnected(e);
      return new CaptureException(
          unavailable,
          subject()
              + (lost
                  ? " failed: " + said
                  : " gave error " + (state.isEmpty() ? String.valueOf(e.getErrorCode()) : state))
              + ".",
          "Check that it can be reached and that the table is not being altered, and compare again.");
    }

    private String subject() {
      return "The " + name().toLowerCase(Locale.ROOT);
    }
  }

  private final Role role;
  private final Session session;

  private Server(Role role, Session session) {
    this.role = role;
    this.session = session;
  }

  static Server open(Role role, DataSource server) {
    try {
      // A checksum takes as long as it takes, unless the data source sets a limit.
      return new Server(role, Session.borrow(server, true, Duration.ZERO));
    } catch (SQLException e) {
      throw role.failure(e);
    }
  }

  Role role() {
    return role;
  }

  <T> T use(Sql.Work<T> work) {
    try {
      return work.run(session.sql());
    } catch (SQLException e) {
      throw role.failure(e);
    }
  }

  boolean isPostgres() {
    return use(sql -> sql.connection().getMetaData().getDatabaseProductName().equals("PostgreSQL"));
  }

  String uuid() {
    return use(sql -> sql.first("SELECT @@server_uuid", row -> row.getString(1)).orElseThrow());
  }

  Definition definition(TableName table) {
    return use(
        sql -> requireNonNull(Definitions.read(sql.connection(), List.of(table)).get(table)));
  }

  @Override
  public void close() {
    session.close();
  }
}
