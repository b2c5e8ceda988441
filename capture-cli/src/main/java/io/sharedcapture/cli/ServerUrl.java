package io.sharedcapture.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.mysql.cj.jdbc.MysqlDataSource;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A server's JDBC URL, perhaps with a password in it.
 *
 * @param text what is given to the library, and to nothing else
 */
record ServerUrl(String text) {
  static final String FORM =
      "Write it as jdbc:mysql://HOST:PORT/DATABASE?user=NAME, in quotes, with & between its"
          + " properties and special characters percent-encoded.";
  private static final Pattern HAS_PASSWORD =
      Pattern.compile("(?i)[?&(,]\\s*password=|^[^?]*//[^/?]*:[^/?]*@");

  /** After a wrong separator a password is part of a name, which the server would quote. */
  private static final Pattern STRAY_PASSWORD =
      Pattern.compile(
          "(?i)^[^?]*//[^/?]*/[^?]*password=|[?&](?![^&=]*password\\d?=)[^&=]*=[^&]*password=");

  ServerUrl {
    text = text.strip().replaceFirst("(?i)^(jdbc:)?mysql:", "jdbc:mysql:");
    if (!text.startsWith("jdbc:mysql://") || STRAY_PASSWORD.matcher(text).find()) {
      throw UsageErrors.invalid("A server's URL is not a MySQL JDBC URL.", FORM);
    }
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
            .or(() -> console.variable(variable).map(ServerUrl::new))
            .orElseThrow(
                () ->
                    UsageErrors.invalid(
                        "The " + role + " server is not named.",
                        "Give --" + role + " JDBC_URL, or set " + variable + "."));
    boolean hasPassword = HAS_PASSWORD.matcher(url.text).find();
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
    return url.withPassword(Passwords.read(passwordFile, option));
  }

  /** Returns the database that the URL names, or the empty string. */
  String database() {
    Matcher path = Pattern.compile("^[^?]*?//[^/?]*/([^?]*)").matcher(text);
    try {
      return path.find() ? URLDecoder.decode(path.group(1), UTF_8) : "";
    } catch (IllegalArgumentException e) {
      throw UsageErrors.invalid("A URL's database has a bare % in its name.", FORM);
    }
  }

  /** Returns a source of unpooled connections. */
  DataSource dataSource() {
    MysqlDataSource source = new MysqlDataSource();
    source.setUrl(text.contains("connectTimeout=") ? text : with("connectTimeout", "10000").text);
    return source;
  }

  @Override
  public String toString() {
    return "(a JDBC URL)";
  }

  private ServerUrl withPassword(String password) {
    return with("password", password);
  }

  ServerUrl with(String property, String value) {
    String encoded = URLEncoder.encode(value, UTF_8).replace("+", "%20");
    return new ServerUrl(text + (text.contains("?") ? "&" : "?") + property + "=" + encoded);
  }
}
