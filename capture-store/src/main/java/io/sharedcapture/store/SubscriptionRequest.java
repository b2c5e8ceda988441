package io.sharedcapture.store;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.state.StartPlace;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What to subscribe to. By default: all columns, the existing rows and then every change. Make one
 * with {@code of}: the constructor may gain components.
 *
 * @param name the subscription's name: up to {@value #MAX_NAME_LENGTH} characters, case-sensitive
 * @param table the source table; for a pattern, its two parts as text
 * @param columns the chosen columns, or none for all. Key columns are always included
 * @param existingRows whether an initial load delivers the rows that the table already has
 * @param acceptsUnloggedCascades whether to do without the changes that a foreign key makes to the
 *     table where the source does not log them
 * @param pattern the tables, if the request is for a pattern
 * @param start the place in the source's binlog after which its changes begin, unless that is the
 *     present
 */
public record SubscriptionRequest(
    String name,
    TableName table,
    List<String> columns,
    boolean existingRows,
    boolean acceptsUnloggedCascades,
    Optional<TablePattern> pattern,
    Optional<String> start) {

  /** The longest name. */
  public static final int MAX_NAME_LENGTH = 191;

  public SubscriptionRequest {
    required(table, "table");
    if (required(name, "subscription's name").isBlank() || name.length() > MAX_NAME_LENGTH) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "A subscription's name is blank or has over " + MAX_NAME_LENGTH + " characters.",
          "Choose another name.");
    }
    columns = List.copyOf(columns);
    start = start.map(place -> StartPlace.parse(place).text());
  }

  /** Makes a request for one table. */
  public SubscriptionRequest(
      String name,
      TableName table,
      List<String> columns,
      boolean existingRows,
      boolean acceptsUnloggedCascades) {
    this(
        name,
        table,
        columns,
        existingRows,
        acceptsUnloggedCascades,
        Optional.empty(),
        Optional.empty());
  }

  /**
   * Asks for a table that is named as in SQL, such as {@code shop.orders}, or for a {@link
   * TablePattern pattern}, such as {@code shop.*}.
   */
  public static SubscriptionRequest of(String name, String table) {
    TablePattern pattern = TablePattern.of(table);
    return pattern.hasWildcard() ? of(name, pattern) : of(name, TableName.parse(table));
  }

  /**
   * Asks for every table that matches, now or later. Each gets a subscription of its own, named
   * {@code NAME/DB.TABLE}, or just {@code DB.TABLE} if the name is the pattern's {@link
   * TablePattern#text text}. A table that comes later is loaded even if the request is {@link
   * #changesOnly}.
   */
  public static SubscriptionRequest of(String name, TablePattern pattern) {
    return new SubscriptionRequest(
        name,
        required(pattern, "pattern").asName(),
        List.of(),
        true,
        false,
        Optional.of(pattern),
        Optional.empty());
  }

  /**
   * Leaves tables or patterns out of a pattern. Subscribing again with other exclusions changes
   * them: tables join, or are unsubscribed.
   */
  public SubscriptionRequest excluding(String... tables) {
    if (pattern.isEmpty()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The request " + name + " is for one table, so nothing can be excluded from it.",
          "Ask for a pattern, such as shop.*, with the * outside any quotes.");
    }
    return new SubscriptionRequest(
        name,
        table,
        columns,
        existingRows,
        acceptsUnloggedCascades,
        pattern.map(all -> all.excluding(tables)),
        start);
  }

  /** Asks for a table's existing rows and then its every change, in all columns. */
  public static SubscriptionRequest of(String name, TableName table) {
    return new SubscriptionRequest(name, table, List.of(), true, false);
  }

  /** Chooses columns, in any letter case, plain or in backticks. No others reach the store. */
  public SubscriptionRequest withColumns(String... names) {
    List<String> chosen = Stream.of(names).map(SubscriptionRequest::unquoted).toList();
    if (chosen.isEmpty() || chosen.contains("")) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The choice of columns for " + name + " is empty, or has a blank name.",
          "Name the columns, or leave the choice out to take them all.");
    }
    return new SubscriptionRequest(
        name, table, chosen, existingRows, acceptsUnloggedCascades, pattern, start);
  }

  /** Leaves out the existing rows: the consumer gets only what changes from now on. */
  public SubscriptionRequest changesOnly() {
    return new SubscriptionRequest(
        name, table, columns, false, acceptsUnloggedCascades, pattern, start);
  }

  /**
   * Starts in the past: the consumer gets every change after a place in the source's binlog, and no
   * existing rows. The place counts only when the subscription is made, so the call can stay in the
   * program.
   *
   * <p>Subscribing refuses a place that is purged ({@code BINLOG_LOST}), in the future ({@code
   * INVALID_ARGUMENT}), of another server ({@code SOURCE_CHANGED}) or before DDL on the table
   * ({@code SCHEMA_CHANGED}).
   *
   * @param place a GTID set, a file and offset such as {@code binlog.000042:1570}, or the offset
   *     that Debezium's MySQL connector has saved, as its JSON
   */
  public SubscriptionRequest startingAfter(String place) {
    return new SubscriptionRequest(
        name,
        table,
        columns,
        false,
        acceptsUnloggedCascades,
        pattern,
        Optional.of(required(place, "start")));
  }

  /**
   * Starts as {@link #startingAfter(String)} does, after the transaction that ends at an offset of
   * a binlog file.
   */
  public SubscriptionRequest startingAfter(String binlogFile, long offset) {
    return startingAfter(required(binlogFile, "binlog file").strip() + ":" + offset);
  }

  /**
   * Does without cascades that the source does not log: no event tells of them, and no sink stops.
   */
  public SubscriptionRequest acceptingUnloggedCascades() {
    return new SubscriptionRequest(name, table, columns, existingRows, true, pattern, start);
  }

  private static String unquoted(String column) {
    String text = column.strip();
    return text.length() > 2 && text.startsWith("`") && text.endsWith("`")
        ? text.substring(1, text.length() - 1).replace("``", "`")
        : text;
  }
}
