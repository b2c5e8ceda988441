package io.sharedcapture.store.internal.state;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The place in the source's binlog that a subscription is asked to start after.
 *
 * @param gtids a GTID set, or the empty string
 * @param place a file and offset
 * @param debezium what else Debezium's offset says, if it is one
 */
public record StartPlace(String gtids, @Nullable BinlogPlace place, @Nullable Debezium debezium) {

  /**
   * How far Debezium had come in the transaction at its place.
   *
   * @param events the events that are done, counted from the {@code BEGIN}
   * @param rows the rows of the next event that are done
   * @param serverId that of the last event, or 0
   */
  public record Debezium(long events, long rows, long serverId) {}

  private static final Pattern PLACE =
      Pattern.compile(
          "(?:.*[/\\\\])?([^/\\\\\"]+\\.\\d{1,18})\\s*[:\\s]\\s*(\\d{1,18})(?: \\(GTIDs .*\\))?");
  private static final Pattern SERVER =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final Pattern NUMBERS = Pattern.compile("([1-9]\\d{0,17})(?:-(\\d{1,18}))?");
  private static final Pattern TAG = Pattern.compile("[a-z_][a-z0-9_]{0,31}");
  private static final Pattern FIELD =
      Pattern.compile("\"(\\w+)\"\\s*:\\s*(?:\"([^\"]*)\"|([\\w.-]+))");

  /** Reads a GTID set, {@code file:offset}, or Debezium's offset as JSON. */
  public static StartPlace parse(String given) {
    String text = given.strip().replaceAll("(?s)^(['\"])(.*)\\1$", "$2");
    if (text.contains("{")) {
      return ofDebezium(text);
    }
    Matcher place = PLACE.matcher(text);
    return place.matches()
        ? new StartPlace("", new BinlogPlace(place.group(1), Long.parseLong(place.group(2))), null)
        : new StartPlace(gtids(text), null, null);
  }

  /** Returns the one form that {@link #parse} reads as this. */
  public String text() {
    if (place == null || debezium == null) {
      return place == null ? gtids : place.toString();
    }
    return String.format(
        Locale.ROOT,
        "{\"file\":\"%s\",\"pos\":%d,\"gtids\":\"%s\",\"event\":%d,\"row\":%d,\"server_id\":%d}",
        place.file(),
        place.offset(),
        gtids,
        debezium.events(),
        debezium.rows(),
        debezium.serverId());
  }

  /** The fields are found at any depth, since Kafka Connect and the offset stores wrap them. */
  private static StartPlace ofDebezium(String json) {
    Map<String, String> fields = new HashMap<>();
    for (Matcher field = FIELD.matcher(json); field.find(); ) {
      String value = field.group(2) != null ? field.group(2) : field.group(3);
      if (!value.equals("null")
          && fields.put(field.group(1), value) != null
          && field.group(1).equals("pos")) {
        throw invalid(
            "The text holds several of Debezium's offsets.", "Give that of one connector.");
      }
    }
    Matcher place = PLACE.matcher(fields.get("file") + ":" + fields.get("pos"));
    if (!place.matches()
        || fields.containsKey("connector")
        || count(json, '{') != count(json, '}')) {
      throw invalid(
          "The JSON is cut short, or is not an offset of Debezium's MySQL connector.",
          "Give the whole offset that the connector has saved, with its file and pos. The source block of a change will not do.");
    }
    if ((!fields.getOrDefault("snapshot", "false").equals("false")
            && !"true".equals(fields.get("snapshot_completed")))
        || fields.containsKey("incremental_snapshot_collections")) {
      throw invalid(
          "Debezium saved that offset in the middle of a snapshot, so it has delivered only some of the existing rows.",
          "Let it finish the snapshot first, or subscribe without a start to load them all.");
    }
    // A change's offset names its event and counts its row. A heartbeat's has no row, and names an
    // event that is done.
    long events = number(fields, "event");
    String gtids = fields.getOrDefault("gtids", "");
    return new StartPlace(
        gtids.isBlank() ? "" : gtids(gtids),
        new BinlogPlace(place.group(1), Long.parseLong(place.group(2))),
        new Debezium(
            fields.containsKey("row") || events == 0 ? events : events + 1,
            number(fields, "row"),
            number(fields, "server_id")));
  }

  private static String gtids(String text) {
    String compact = text.replaceAll("\\s|\\\\n", "").toLowerCase(Locale.ROOT);
    for (String entry : compact.split(",", -1)) {
      List<String> parts = List.of(entry.split(":", -1));
      if (!SERVER.matcher(parts.get(0)).matches()
          || !isRange(parts.get(parts.size() - 1))
          || !parts.stream()
              .skip(1)
              .allMatch(part -> isRange(part) || TAG.matcher(part).matches())) {
        throw invalid(
            "The start is not a GTID set, a binlog file with an offset, or Debezium's offset.",
            "Write it as 3e11fa47-71ca-11e1-9e33-c80aa9429562:1-57, as binlog.000042:1570, or as the offset's JSON.");
      }
    }
    return compact;
  }

  private static boolean isRange(String part) {
    Matcher range = NUMBERS.matcher(part);
    return range.matches()
        && (range.group(2) == null
            || Long.parseLong(range.group(1)) <= Long.parseLong(range.group(2)));
  }

  private static long number(Map<String, String> fields, String name) {
    String value = fields.getOrDefault(name, "0");
    if (!value.matches("\\d{1,18}")) {
      throw invalid(
          "The field " + name + " of Debezium's offset is not a count.",
          "Give the offset as it was saved.");
    }
    return Long.parseLong(value);
  }

  private static long count(String text, char wanted) {
    return text.chars().filter(each -> each == wanted).count();
  }

  private static CaptureException invalid(String detail, String remedy) {
    return new CaptureException(Reason.INVALID_ARGUMENT, detail, remedy);
  }
}
