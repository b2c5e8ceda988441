package io.sharedcapture.values.internal.sql;

import static io.sharedcapture.values.internal.Arguments.required;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyDefinition;
import com.mysql.cj.conf.PropertyDefinitions;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.jdbc.MysqlDataSource;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import io.sharedcapture.account.Credentials;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** A MySQL server's address and settings. Its text form never shows the password. */
public final class JdbcUrl {
  /** How long a server may be silent, unless the URL sets {@code socketTimeout}. */
  public static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(20);

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private final String host;
  private final int port;
  private final Map<String, String> settings;

  private final @Nullable Supplier<Credentials> credentials;

  private JdbcUrl(
      String host,
      int port,
      Map<String, String> settings,
      @Nullable Supplier<Credentials> credentials) {
    this.credentials = credentials;
    this.host = host;
    this.port = port;
    this.settings = settings;
  }

  /** Parses a Connector/J URL of one server; {@code jdbc:} may be left off. */
  public static JdbcUrl parse(String text) {
    String url =
        required(text, "JDBC URL").strip().replaceFirst("(?i)^(jdbc:)?mysql:", "jdbc:mysql:");
    ConnectionUrl parsed;
    try {
      parsed = ConnectionUrl.getConnectionUrlInstance(url, new Properties());
    } catch (RuntimeException e) {
      // The driver's message quotes the URL, password and all.
      throw invalid("A JDBC URL cannot be parsed.");
    }
    if (parsed.getType() != ConnectionUrl.Type.SINGLE_CONNECTION) {
      throw invalid("A JDBC URL names several servers, or a kind of connection that switches.");
    }
    HostInfo server = parsed.getMainHost();
    if (!server.getHost().matches("[\\w.:%\\[\\]-]+")
        || !text.matches("(?s)[^?]*//[^?@]*(@[^?@]*)?(\\?.*)?")) {
      throw invalid("A JDBC URL has no valid host name.");
    }
    Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    settings.put("connectTimeout", String.valueOf(CONNECT_TIMEOUT.toMillis()));
    settings.put("socketTimeout", String.valueOf(SOCKET_TIMEOUT.toMillis()));
    server
        .getHostProperties()
        .forEach((key, value) -> settings.put(spelled(key), value == null ? "" : value));
    settings.put("user", server.getUser() == null ? "" : server.getUser());
    settings.put("password", server.getPassword() == null ? "" : server.getPassword());
    // Servers quote a user or a database in their errors, and with it whatever ran on after it.
    if (settings.entrySet().stream()
        .anyMatch(
            setting ->
                !setting.getKey().matches("(?i).*password.*")
                    && setting.getValue().matches("(?is).*(password\\d?|pwd)\\s*=.*"))) {
      throw invalid("A JDBC URL has its password inside another setting: a ? or an & is missing.");
    }
    settings.forEach(JdbcUrl::checkValue);
    // These act while a connection opens. SessionSettings sees to all others.
    for (String off : List.of("autoReconnect", "autoReconnectForPools", "useAffectedRows")) {
      settings.put(off, "false");
    }
    return new JdbcUrl(server.getHost(), server.getPort(), settings, null);
  }

  public JdbcUrl withAccount(String user, String password) {
    Credentials fixed = new Credentials(user, password);
    return withAccount(() -> fixed);
  }

  /** Has each connection log in with what the supplier gives at that time. */
  public JdbcUrl withAccount(Supplier<Credentials> supplier) {
    return new JdbcUrl(host, port, settings, required(supplier, "supplier of credentials"));
  }

  /** Returns where the account comes from, which is the URL itself unless it was given apart. */
  public Supplier<Credentials> account() {
    return credentials != null
        ? credentials
        : () -> new Credentials(setting("user"), setting("password"));
  }

  /** Returns a text that {@link #parse} takes, with every setting but the account. */
  public String textWithoutAccount() {
    return settings.entrySet().stream()
        .filter(setting -> !setting.getKey().matches("user|password"))
        .map(setting -> encoded(setting.getKey()) + "=" + encoded(setting.getValue()))
        .collect(Collectors.joining("&", address() + "?", ""));
  }

  public JdbcUrl with(String setting, String value) {
    Map<String, String> changed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    changed.putAll(settings);
    changed.put(setting, value);
    return new JdbcUrl(host, port, changed, credentials);
  }

  public String host() {
    return host;
  }

  public int port() {
    return port;
  }

  /** Returns the URL's database, or the empty string. */
  public String database() {
    return setting("dbname");
  }

  /** Returns a Connector/J property, or the empty string. */
  public String setting(String name) {
    return settings.getOrDefault(name, "");
  }

  /** Returns a URL with the host and port alone, to be used with {@link #properties}. */
  public String address() {
    return "jdbc:mysql://" + this + "/";
  }

  public Properties properties() {
    Properties properties = new Properties();
    properties.putAll(settings);
    return properties;
  }

  /** Opens a connection with all the settings that the library relies on. */
  public Connection connect() throws SQLException {
    Credentials now = askForAccount();
    Properties properties = properties();
    properties.putAll(Map.of("user", now.user(), "password", now.password()));
    Connection connection = new NonRegisteringDriver().connect(address(), properties);
    try {
      SessionSettings.PRIVATE.setOn(connection);
      return connection;
    } catch (SQLException | RuntimeException e) {
      new Sql(connection).abort();
      throw e;
    }
  }

  /** Returns an unpooled source of such connections. */
  public DataSource dataSource() {
    return new MysqlDataSource() {
      private static final long serialVersionUID = 1;

      @Override
      public Connection getConnection() throws SQLException {
        return connect();
      }
    };
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }

  /** What the supplier throws is not the cause, whose message would be shown and stored. */
  private Credentials askForAccount() throws SQLException {
    try {
      return Objects.requireNonNull(account().get());
    } catch (RuntimeException e) {
      SQLException failure =
          new SQLException(
              "The supplier of credentials gave none, with " + e.getClass().getSimpleName(),
              MysqlErrorNumbers
                  .SQLSTATE_CONNECTION_EXCEPTION_SQL_CLIENT_UNABLE_TO_ESTABLISH_SQL_CONNECTION);
      failure.addSuppressed(e);
      throw failure;
    }
  }

  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  /** The driver passes over a name in another letter case, which must not turn TLS off. */
  private static String spelled(String name) {
    return Stream.of(PropertyKey.values())
        .map(PropertyKey::getKeyName)
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .orElse(name);
  }

  /** The value is not quoted, since a password may have run on into it. */
  private static void checkValue(String name, String value) {
    PropertyKey key = PropertyKey.fromValue(name);
    PropertyDefinition<?> property =
        key == null ? null : PropertyDefinitions.getPropertyDefinition(key);
    if (property == null) {
      return;
    }
    try {
      property.parseObject(value, null);
    } catch (RuntimeException e) {
      String[] valid = property.getAllowableValues();
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "A JDBC URL has a value for " + name + " that the driver does not take.",
          valid == null ? "Use a whole number." : "Use one of: " + String.join(", ", valid) + ".");
    }
  }

  private static CaptureException invalid(String detail) {
    return new CaptureException(
        Reason.INVALID_ARGUMENT,
        detail,
        "Write it as jdbc:mysql://HOST:PORT/DATABASE?user=NAME&password=SECRET, with special"
            + " characters percent-encoded (% as %25, & as %26, @ as %40).");
  }
}
