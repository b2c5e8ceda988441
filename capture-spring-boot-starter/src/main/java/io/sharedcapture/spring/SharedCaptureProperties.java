package io.sharedcapture.spring;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code sharedcapture}. Only Spring makes one, and it may gain components.
 *
 * @param enabled Whether to run the capture and its consumers.
 * @param name Name of the capture. By default spring.application.name, or else "default".
 * @param source Server whose tables are captured. By default that of the application's data source.
 * @param store Server and database of the log. By default shared_capture on the source.
 * @param logBudget Most that the log may hold. By default 1GB, or 4GB in a store that is named.
 * @param replayWindow How long after they were stored consumed changes are kept, for a rewind.
 * @param timeout How long subscribing may take at start-up.
 * @param loadRate Most rows that loads read in a second. By default there is no limit.
 * @param allowSameServer Whether a store that is named may be on the source's server.
 */
@ConfigurationProperties(value = "sharedcapture", ignoreUnknownFields = false)
public record SharedCaptureProperties(
    @DefaultValue("true") boolean enabled,
    @Nullable String name,
    @DefaultValue Server source,
    @DefaultValue Server store,
    @Nullable DataSize logBudget,
    @DefaultValue("10m") Duration replayWindow,
    @DefaultValue("1m") Duration timeout,
    @Nullable Long loadRate,
    boolean allowSameServer) {

  /**
   * A server and an account.
   *
   * @param url JDBC URL of one MySQL server.
   * @param username User to log in as. By default the one that comes with the URL.
   * @param password Password of that user.
   */
  public record Server(@Nullable String url, @Nullable String username, @Nullable String password) {
    @Override
    public String toString() {
      return "Server for " + username;
    }
  }
}
