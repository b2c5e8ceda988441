package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.sql.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An application's own tables and writes, which a {@link SinkMatrix} takes in place of its seven
 * tables. It is immutable.
 */
public final class Scenario {
  /** The application's work on the source. */
  @FunctionalInterface
  public interface Writer {
    /**
     * Makes one transaction's changes, at least one of them to a subscribed table. The matrix ends
     * the transaction, and may join several, so the connection ignores a commit.
     *
     * @param number counts the calls of one case from 1, for keys that are new
     */
    void write(Connection source, int number) throws Exception;
  }

  final String database;
  final List<String> setUp;
  final Writer writer;

  /** Empty for all. */
  final List<String> tables;

  final boolean loads;
  final Map<String, String> expectations;

  private Scenario(
      String database,
      List<String> setUp,
      Writer writer,
      List<String> tables,
      boolean loads,
      Map<String, String> expectations) {
    this.database = database;
    this.setUp = setUp;
    this.writer = writer;
    this.tables = tables;
    this.loads = loads;
    this.expectations = expectations;
  }

  /**
   * Describes an application. Each of its tables is subscribed, under the table's name and with its
   * existing rows, and the target must end up with the same rows.
   *
   * @param database the source's database, which is created for each case
   * @param setUp the statements that create the tables in it, and any first rows
   */
  public static Scenario of(String database, List<String> setUp, Writer writer) {
    return new Scenario(
        plain(database), List.copyOf(setUp), required(writer, "writer"), List.of(), true, Map.of());
  }

  /** Subscribes only these tables, which are named without their database. */
  public Scenario subscribing(String... names) {
    return new Scenario(
        database,
        setUp,
        writer,
        Stream.of(names).map(Scenario::plain).toList(),
        loads,
        expectations);
  }

  /** Subscribes without the existing rows, which leaves out the case of a load. */
  public Scenario changesOnly() {
    return new Scenario(database, setUp, writer, tables, false, expectations);
  }

  /**
   * Says what {@link SinkMatrix#rows} must return for a table, where the sink keeps something other
   * than its rows. Columns that the query lacks are not compared.
   *
   * @param query runs on the source, such as {@code SELECT customer, SUM(amount) AS total FROM
   *     orders GROUP BY customer}
   */
  public Scenario expecting(String table, String query) {
    Map<String, String> all = new HashMap<>(expectations);
    all.put(plain(table), required(query, "query"));
    return new Scenario(database, setUp, writer, tables, loads, Map.copyOf(all));
  }

  static String plain(String name) {
    if (!required(name, "name").matches("[\\p{L}\\p{N}_$]+")) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The fault matrix cannot take the name '" + name + "'.",
          "Give a database or a table alone, with no quotes, in letters, digits, _ and $.");
    }
    return name;
  }
}
