package io.sharedcapture.spring;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.account.Credentials;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** A server's URL, and the account to log in with. */
record Login(JdbcUrl url) {
  /** Returns a server as its own properties name it. */
  static Optional<Login> of(SharedCaptureProperties.Server server) {
    return Optional.ofNullable(server.url())
        .filter(url -> !url.isBlank())
        .map(url -> new Login(JdbcUrl.parse(url)).as(server));
  }

  /**
   * Returns the application's own server. Its pool knows best: it also has what a service
   * connection has set, and a password that was rotated since.
   */
  static Login ofApplication(@Nullable DataSource dataSource, Environment environment) {
    HikariDataSource pool = poolOf(dataSource);
    if (pool != null && pool.getJdbcUrl() != null) {
      JdbcUrl url = parse(pool.getJdbcUrl());
      for (Map.Entry<Object, Object> setting : pool.getDataSourceProperties().entrySet()) {
        url = url.with(setting.getKey().toString(), setting.getValue().toString());
      }
      return new Login(url)
          .as(
              () ->
                  new SharedCaptureProperties.Server(null, pool.getUsername(), pool.getPassword()));
    }
    return new Login(parse(environment.getProperty("spring.datasource.url", "")))
        .as(
            new SharedCaptureProperties.Server(
                null,
                environment.getProperty("spring.datasource.username"),
                environment.getProperty("spring.datasource.password")));
  }

  /** Returns the same server with the user or the password that these properties give. */
  Login as(SharedCaptureProperties.Server given) {
    return as(() -> given);
  }

  /** One user's password is not tried for another. */
  private Login as(Supplier<SharedCaptureProperties.Server> given) {
    return new Login(
        url.withAccount(
            () -> {
              SharedCaptureProperties.Server now = given.get();
              Credentials before = url.account().get();
              String user = Objects.requireNonNullElse(now.username(), before.user());
              boolean keepsPassword = before.user().isEmpty() || before.user().equals(user);
              return new Credentials(
                  user,
                  Objects.requireNonNullElse(
                      now.password(), keepsPassword ? before.password() : ""));
            }));
  }

  private static @Nullable HikariDataSource poolOf(@Nullable DataSource dataSource) {
    try {
      return dataSource != null && dataSource.isWrapperFor(HikariDataSource.class)
          ? dataSource.unwrap(HikariDataSource.class)
          : null;
    } catch (SQLException e) {
      return null;
    }
  }

  private static JdbcUrl parse(String url) {
    try {
      return JdbcUrl.parse(url);
    } catch (CaptureException e) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          url.isEmpty()
              ? "The application has no spring.datasource.url."
              : "The application's data source cannot be captured. " + e.problem().detail(),
          "Set sharedcapture.source.url to one MySQL server, as in jdbc:mysql://HOST:3306/shop, or set sharedcapture.enabled=false.");
    }
  }
}
