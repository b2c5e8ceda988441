package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.statement.Removal;
import io.sharedcapture.core.internal.statement.XaStep;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.sql.Sql;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Asks the source, each time on a new connection.
 *
 * @param serverUuid the server whose binlog is being read; a look-up that reaches another fails
 * @param cancelled ends a long listing
 */
public record JdbcBinlogIndex(Source source, String serverUuid, BooleanSupplier cancelled)
    implements BinlogIndex {

  private static final Set<String> BETWEEN_TRANSACTIONS =
      Set.of("Format_desc", "Previous_gtids", "Rotate", "Stop");

  private static final Pattern CREATES =
      Pattern.compile("(?is)(use `[^;]*`; )?\\s*(/\\*.*?\\*/\\s*)?create\\s+table\\b");

  @Override
  public Overview overview() {
    return lookUp(
        sql -> {
          // The files come last, so that they hold all that was executed.
          String executed =
              sql.list("SELECT @@global.gtid_executed", row -> row.getString(1)).get(0);
          boolean purges =
              !sql.list(
                      "SHOW GLOBAL VARIABLES LIKE 'binlog_expire_logs_auto_purge'",
                      row -> row.getString(2))
                  .contains("OFF");
          List<BinlogPlace> files =
              sql.list(
                  "SHOW BINARY LOGS", row -> new BinlogPlace(row.getString(1), row.getLong(2)));
          return sql.list(
                  "SELECT @@server_id, @@global.gtid_mode = 'ON', @@global.gtid_purged, @@binlog_expire_logs_seconds",
                  row ->
                      new Overview(
                          serverUuid,
                          row.getLong(1),
                          row.getBoolean(2),
                          GtidSet.parse(executed),
                          GtidSet.parse(row.getString(3)),
                          files,
                          purges ? row.getLong(4) : 0))
              .get(0);
        });
  }

  @Override
  public GtidSet gtidsBefore(String file) {
    return GtidSet.parse(
        lookUp(
                sql ->
                    sql.first(
                        "SHOW BINLOG EVENTS IN ? LIMIT 1, 1", row -> row.getString("Info"), file))
            .orElse(""));
  }

  @Override
  public void list(String file, Predicate<Entry> goesOn) {
    lookUp(
        sql -> {
          PreparedStatement statement =
              sql.connection().prepareStatement("SHOW BINLOG EVENTS IN ? LIMIT " + Long.MAX_VALUE);
          try {
            statement.setString(1, file);
            statement.setFetchSize(Integer.MIN_VALUE); // One row at a time.
            walk(file, statement.executeQuery(), goesOn);
            return file;
          } finally {
            sql.abort(); // Closing the statement would read the rest first.
          }
        });
  }

  /**
   * A transaction is told of when the next one begins, since its last event can make it one-phase.
   */
  private void walk(String file, ResultSet events, Predicate<Entry> goesOn) throws SQLException {
    Entry open = null;
    while (events.next()) {
      if (cancelled.getAsBoolean()) {
        throw new CaptureException(
            Reason.CLOSED, "The reader stopped while it listed the binlog.", "Nothing is needed.");
      }
      String type = events.getString(3);
      boolean begins = type.startsWith("Gtid") || type.equals("Anonymous_Gtid");
      if (begins || BETWEEN_TRANSACTIONS.contains(type)) {
        if (open != null && !goesOn.test(open)) {
          return;
        }
        long start = events.getLong(2);
        // The end of an event is cut to 32 bits.
        long body = begins ? start + ((events.getLong(5) - start) & 0xFFFF_FFFFL) : 0;
        open =
            new Entry(
                new BinlogPlace(file, start),
                body,
                begins ? gtid(events.getString(6)) : "",
                events.getLong(4),
                null,
                null,
                new HashSet<>());
      } else if (open != null && type.equals("Table_map")) {
        String info = events.getString(6);
        open.written().add(info.substring(info.indexOf('(') + 1, info.lastIndexOf(')')));
      } else if (open != null && (type.equals("Query") || type.equals("XA_prepare"))) {
        open = with(open, events.getBytes(6));
      }
    }
    if (open != null) {
      var unused = goesOn.test(open);
    }
  }

  private static Entry with(Entry open, byte[] statement) {
    String text = new String(statement, StandardCharsets.ISO_8859_1);
    if (text.equals("BEGIN")) {
      return open;
    }
    List<Removal> removals = Removal.in(statement);
    return new Entry(
        open.start(),
        open.body(),
        open.gtid(),
        open.serverId(),
        XaStep.of(text).orElse(open.xa()),
        removals.isEmpty()
            ? open.statement()
            : new Ddl(removals, CREATES.matcher(text).lookingAt()),
        open.written());
  }

  private static String gtid(String info) {
    String gtid = info.substring(info.indexOf('\'') + 1, info.lastIndexOf('\''));
    return gtid.contains(":") ? gtid.toLowerCase(Locale.ROOT) : "";
  }

  private <T> T lookUp(Sql.Work<T> work) {
    return source.useServer(serverUuid, work);
  }
}
