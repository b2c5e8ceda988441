package io.sharedcapture.core.internal.server;

import com.mysql.cj.jdbc.JdbcConnection;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a server replicates from others, and how that is going.
 *
 * @param readOnly whether the server takes no writes from applications, so that all come that way
 */
public record Replication(List<Channel> channels, boolean readOnly) {
  public static final Replication NONE = new Replication(List.of(), false);

  /** A replica that is further behind than this is reported. */
  private static final Duration FAR_BEHIND = Duration.ofSeconds(5);

  /** One row of {@code SHOW REPLICA STATUS}, under the column names of MySQL 8.0.22 and later. */
  record Channel(Map<String, String> status) {
    String get(String column) {
      return status.getOrDefault(column, "");
    }

    /** The error's text is left out: it can quote a row. */
    Optional<String> stoppage() {
      if (!get("Replica_SQL_Running").equals("Yes")) {
        return Optional.of("has stopped applying its primary's changes" + error("Last_SQL_Errno"));
      }
      return get("Replica_IO_Running").equals("Yes")
          ? Optional.empty()
          : Optional.of("is not receiving its primary's changes" + error("Last_IO_Errno"));
    }

    boolean isSwitchedOff() {
      return get("Replica_SQL_Running").equals("No")
          && get("Replica_IO_Running").equals("No")
          && get("Last_SQL_Errno").equals("0");
    }

    Duration lag() {
      String seconds = get("Seconds_Behind_Source");
      return Duration.ofSeconds(seconds.isEmpty() ? 0 : Long.parseLong(seconds));
    }

    /** Follows the server's order: the rules for databases, and then those for tables. */
    boolean applies(TableName table, UnaryOperator<String> fold) {
      String database = fold.apply(table.database());
      String name = database + "." + fold.apply(table.table());
      Function<String, List<String>> rules =
          rule ->
              Stream.of(fold.apply(get("Replicate_" + rule)).split(",", -1))
                  .filter(entry -> !entry.isEmpty())
                  .toList();
      if (rules.apply("Do_DB").isEmpty()
          ? rules.apply("Ignore_DB").contains(database)
          : !rules.apply("Do_DB").contains(database)) {
        return false;
      } else if (rules.apply("Do_Table").contains(name)) {
        return true;
      } else if (rules.apply("Ignore_Table").contains(name)) {
        return false;
      } else if (anyIsLike(rules.apply("Wild_Do_Table"), name)) {
        return true;
      }
      return !anyIsLike(rules.apply("Wild_Ignore_Table"), name)
          && rules.apply("Do_Table").isEmpty()
          && rules.apply("Wild_Do_Table").isEmpty();
    }

    private String error(String column) {
      return get(column).equals("0") ? "" : ", after error " + get(column);
    }

    private static boolean anyIsLike(List<String> patterns, String name) {
      return patterns.stream().map(Channel::likeToRegex).anyMatch(name::matches);
    }

    private static String likeToRegex(String pattern) {
      StringBuilder regex = new StringBuilder("(?s)");
      for (int at = 0; at < pattern.length(); at++) {
        char next = pattern.charAt(at);
        if (next == '%' || next == '_') {
          regex.append(next == '%' ? ".*" : ".");
        } else {
          boolean escapes = next == '\\' && at + 1 < pattern.length();
          regex.append(Pattern.quote(String.valueOf(escapes ? pattern.charAt(++at) : next)));
        }
      }
      return regex.toString();
    }
  }

  public static Replication read(Sql sql) throws SQLException {
    boolean hasNewNames =
        sql.connection().unwrap(JdbcConnection.class).getSession().versionMeetsMinimum(8, 0, 22);
    List<Channel> channels =
        sql.list(hasNewNames ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS", Replication::channel);
    return new Replication(channels, !channels.isEmpty() && sql.number("SELECT @@read_only") == 1);
  }

  public boolean isReplica() {
    return !channels.isEmpty();
  }

  /** A promotion often leaves the settings behind, and then they say nothing of lag. */
  public boolean looksPromoted() {
    return isReplica() && !readOnly && channels.stream().allMatch(Channel::isSwitchedOff);
  }

  /** Returns whether a primary's transactions can arrive at any moment. */
  public boolean isConnected() {
    return channels.stream().anyMatch(channel -> channel.get("Replica_IO_Running").equals("Yes"));
  }

  /** Returns how far the server is behind its primaries, unless replication has stopped. */
  public Optional<Duration> lag() {
    return stoppage().isPresent() && !looksPromoted()
        ? Optional.empty()
        : channels.stream()
            .map(Channel::lag)
            .max(Comparator.naturalOrder())
            .or(() -> Optional.of(Duration.ZERO));
  }

  /**
   * Says that replication has stopped, or is far behind. The text stays the same while that lasts.
   */
  public Optional<Problem> problem() {
    String asFarAsApplied = "Capture has all that the replica has applied, and loses nothing. ";
    Optional<String> stoppage = stoppage();
    if (stoppage.isPresent()) {
      return behind(
          stoppage.get(),
          asFarAsApplied
              + "See SHOW REPLICA STATUS there, and run START REPLICA; or RESET REPLICA ALL if it is the primary now.");
    }
    return lag().orElseThrow().compareTo(FAR_BEHIND) > 0
        ? behind(
            "is more than " + FAR_BEHIND.toSeconds() + " s behind its primary",
            asFarAsApplied + "Wait for it to catch up, or capture from the primary.")
        : Optional.empty();
  }

  /** Returns whether replication filters keep every change from a table. */
  public boolean hides(TableName table, boolean foldsNames) {
    UnaryOperator<String> fold = text -> foldsNames ? text.toLowerCase(Locale.ROOT) : text;
    return readOnly && channels.stream().noneMatch(channel -> channel.applies(table, fold));
  }

  private Optional<String> stoppage() {
    return channels.stream().flatMap(channel -> channel.stoppage().stream()).findFirst();
  }

  private static Optional<Problem> behind(String how, String remedy) {
    return Optional.of(
        new Problem(Reason.REPLICA_BEHIND, "The source is a replica that " + how + ".", remedy));
  }

  private static Channel channel(ResultSet row) throws SQLException {
    Map<String, String> status = new HashMap<>();
    ResultSetMetaData columns = row.getMetaData();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      status.put(
          columns.getColumnLabel(i).replace("Slave", "Replica").replace("Master", "Source"),
          Objects.requireNonNullElse(row.getString(i), ""));
    }
    return new Channel(status);
  }
}
