package io.sharedcapture.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import io.sharedcapture.account.Credentials;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A server's JDBC URL that the library accepts, perhaps with a password in it.
 *
 * @param typed the URL without the file's password
 */
record ServerUrl(String typed, @Nullable PasswordFile passwordFile) {
  ServerUrl {
    // This connects to nothing. It puts a target's URL through the checks that the others get.
    SharedCapture.builder().source(typed);
    typed = typed.strip().replaceFirst("(?i)^(jdbc:)?mysql:", "jdbc:mysql:");
  }

  ServerUrl(String typed) {
    this(typed, null);
  }

  /**
   * Completes a server's options from the environment.
   *
   * @param role {@code source}, {@code state} or {@code target}
   */
  static ServerUrl resolve(
      String role, @Nullable ServerUrl given, @Nullable Path passwordFile, Console console) {
    String variable = "SHARED_CAPTURE_" + role.toUpperCase(Locale.ROOT);
    ServerUrl url =
        Optional.ofNullable(given)
            .or(() -> console.variable(variable).map(text -> from(variable, text)))
            .orElseThrow(
                () ->
                    UsageErrors.invalid(
                        "The " + role + " server is not named.",
                        "Give --" + role + " JDBC_URL, or set " + variable + "."));
    boolean hasPassword = !Objects.requireNonNullElse(url.server().getPassword(), "").isEmpty();
    if (passwordFile == null) {
      return hasPassword
          ? url
          : console.variable(variable + "_PASSWORD").map(url::withPassword).orElse(url);
    }
    String option = "--" + role + "-password-file";
    if (hasPassword) {
      throw UsageErrors.invalid(
          "Both the " + role + "'s URL and " + option + " give a password.", "Leave one out.");
    }
    return new ServerUrl(url.typed, new PasswordFile(passwordFile, option));
  }

  /** Returns the URL with the password of this moment, for the library and the driver alone. */
  String text() {
    return passwordFile == null ? typed : withPassword(passwordFile.password()).typed;
  }

  /** Returns the account of this moment. */
  Credentials credentials() {
    HostInfo server = server();
    return new Credentials(
        Objects.requireNonNullElse(server.getUser(), ""),
        passwordFile != null
            ? passwordFile.password()
            : Objects.requireNonNullElse(server.getPassword(), ""));
  }

  /** Returns the database that the URL names, or the empty string. */
  String database() {
    return server().getDatabase();
  }

  Optional<String> property(String name) {
    return Optional.ofNullable(server().getProperty(name));
  }

  ServerUrl with(String property, String value) {
    String encoded = URLEncoder.encode(value, UTF_8).replace("+", "%20");
    return new ServerUrl(
        typed + (typed.contains("?") ? "&" : "?") + property + "=" + encoded, passwordFile);
  }

  @Override
  public String toString() {
    return "(a JDBC URL)";
  }

  private static ServerUrl from(String variable, String text) {
    try {
      return new ServerUrl(text);
    } catch (CaptureException e) {
      throw UsageErrors.invalid(
          "The value of " + variable + " is not valid. " + e.problem().detail(),
          e.problem().remedy());
    }
  }

  private ServerUrl withPassword(String password) {
    return with("password", password);
  }

  private HostInfo server() {
    return ConnectionUrl.getConnectionUrlInstance(typed, new Properties()).getMainHost();
  }
}
