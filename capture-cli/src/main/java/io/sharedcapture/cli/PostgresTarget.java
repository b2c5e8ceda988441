package io.sharedcapture.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.sink.PostgresTableSink;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.TableSink;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGProperty;
import org.postgresql.ds.PGSimpleDataSource;

/** A target in PostgreSQL, whose copies are in the connection's current schema. */
final class PostgresTarget implements Target {
  private static final String UNKNOWN_DATABASE = "3D000";
  private static final Pattern SCHEME = Pattern.compile("(?is)\\s*(jdbc:)?postgres(ql)?:.*");

  /** The driver's form, or that of psql, which may have the account before the host. */
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:jdbc:)?postgres(?:ql)?://(?:([^:@/?]*)(?::([^/?]*))?@)?([^@/?]+)(?:/([^/?]*))?(?:\\?(.*))?");

  private final String url;
  private final Supplier<Optional<String>> password;

  private PostgresTarget(String url, Supplier<Optional<String>> password) {
    this.url = url;
    this.password = password;
  }

  static boolean isMeantBy(String typed) {
    return SCHEME.matcher(typed).matches();
  }

  /** Returns a URL in the driver's form. It connects to nothing. */
  static String read(String typed) {
    Matcher parts = URL.matcher(typed.strip());
    if (!parts.matches() || Objects.toString(parts.group(4), "").isEmpty()) {
      throw UsageErrors.invalid(
          "The target's URL does not name a host and a database.",
          "Write it as jdbc:postgresql://HOST:5432/DATABASE?user=NAME.");
    }
    StringJoiner url =
        new StringJoiner(
            "&", "jdbc:postgresql://" + parts.group(3) + "/" + parts.group(4) + "?", "");
    Optional.ofNullable(parts.group(1)).ifPresent(user -> url.add("user=" + escaped(user)));
    Optional.ofNullable(parts.group(2)).ifPresent(secret -> url.add("password=" + escaped(secret)));
    Optional.ofNullable(parts.group(5)).ifPresent(url::add);
    try {
      connections(url.toString());
    } catch (IllegalArgumentException quotesTheUrl) {
      throw UsageErrors.invalid(
          "The driver cannot read the target's URL.",
          "Check its port, and write a % in a value as %25.");
    }
    return url.toString();
  }

  /** Completes a URL with the password from a file, or else from the environment. */
  static PostgresTarget of(String typed, @Nullable Path passwordFile, Console console) {
    String url = read(typed);
    boolean hasPassword = url.matches("(?s).*[?&]password=[^&].*");
    if (passwordFile == null) {
      return new PostgresTarget(
          url,
          () -> console.variable("SHARED_CAPTURE_TARGET_PASSWORD").filter(secret -> !hasPassword));
    } else if (hasPassword) {
      throw UsageErrors.invalid(
          "Both the target's URL and --target-password-file give a password.", "Leave one out.");
    }
    PasswordFile file = new PasswordFile(passwordFile, "--target-password-file");
    return new PostgresTarget(url, () -> Optional.of(file.password()));
  }

  @Override
  public String text() {
    // A server that accepts and then says nothing would otherwise hold a command for good.
    return url
        + (url.contains(PGProperty.LOGIN_TIMEOUT.getName() + "=") ? "" : "&loginTimeout=10")
        + password.get().map(secret -> "&password=" + URLEncoder.encode(secret, UTF_8)).orElse("");
  }

  @Override
  public String database() {
    try {
      return value(connections(text()), "SELECT current_schema()")
          .orElseThrow(() -> Target.refusal("no schema of the connection's search_path exists"));
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public DataSource existing() {
    database();
    return new Rotating(this);
  }

  /** It also creates the schema that the URL's {@code currentSchema} names. */
  @Override
  public DataSource forCopiesOf(ServerUrl source, TableOptions tables) {
    try {
      PGSimpleDataSource server = connections(text());
      createDatabaseIfMissing();
      Optional<String> missing =
          value(
              server,
              "SELECT (parse_ident(current_setting('search_path'), false))[1] WHERE current_schema() IS NULL");
      if (missing.isPresent()) {
        value(server, "CREATE SCHEMA IF NOT EXISTS " + quote(missing.get()));
      }
      return existing();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  @Override
  public TableSink<?> sink(DataSource pool, Substitutes substitutes) {
    return PostgresTableSink.into(pool).substituting(substitutes);
  }

  @Override
  public String toString() {
    return "(a JDBC URL)";
  }

  private void createDatabaseIfMissing() throws SQLException {
    PGSimpleDataSource server = connections(text());
    try {
      server.getConnection().close();
    } catch (SQLException e) {
      if (!UNKNOWN_DATABASE.equals(e.getSQLState())) {
        throw e;
      }
      String name = Objects.requireNonNull(server.getDatabaseName());
      server.setDatabaseName("postgres");
      value(server, "CREATE DATABASE " + quote(name));
    }
  }

  private static Optional<String> value(DataSource server, String sql) throws SQLException {
    try (Connection connection = server.getConnection();
        Statement statement = connection.createStatement()) {
      ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
      return Optional.ofNullable(result != null && result.next() ? result.getString(1) : null);
    }
  }

  private static PGSimpleDataSource connections(String url) {
    PGSimpleDataSource server = new PGSimpleDataSource();
    server.setUrl(url);
    return server;
  }

  private static String escaped(String ofAccount) {
    return ofAccount.replace("+", "%2B").replace("&", "%26");
  }

  private static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  private static CaptureException failure(SQLException e) {
    String said =
        String.valueOf(e.getMessage()).lines().findFirst().orElse("").replaceFirst("\\.$", "");
    // The driver's state for a password that is missing is 08004.
    return String.valueOf(e.getSQLState()).matches("08(?!004)...|5[37]...")
        ? Target.unreachable(said)
        : Target.refusal(said);
  }

  /** Unpooled connections, each with the password of its moment. */
  private static final class Rotating extends PGSimpleDataSource {
    private static final long serialVersionUID = 1;

    private final transient PostgresTarget target;

    Rotating(PostgresTarget target) {
      this.target = target;
    }

    @Override
    public Connection getConnection() throws SQLException {
      return connections(target.text()).getConnection();
    }
  }
}
