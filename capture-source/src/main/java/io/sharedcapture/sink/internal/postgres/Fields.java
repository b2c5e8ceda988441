package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Some columns of a source's rows, on their way to a table's. They travel by COPY, or as one array
 * for each column, so a statement's text is the same for any number of rows.
 */
public final class Fields {
  private static final int COPY_STEP = 32 << 10;
  private static final Set<String> INTEGERS = Set.of("smallint", "integer", "bigint");

  private final PostgresValues values;
  private final List<Catalogued.Attribute> attributes;
  private final int[] places;
  private final boolean[] keyed;

  /**
   * Chooses the columns.
   *
   * @param source the definition of the rows to come
   * @param attributes the table's column for each of the chosen ones
   */
  public Fields(
      Substitutes substitutes,
      TableSchema source,
      List<String> chosen,
      List<Catalogued.Attribute> attributes) {
    this.values = new PostgresValues(substitutes);
    this.attributes = attributes;
    places = chosen.stream().mapToInt(source::indexOf).toArray();
    keyed = new boolean[places.length];
    List<Column> key = source.keyColumns();
    for (int i = 0; i < places.length; i++) {
      keyed[i] = key.contains(source.columns().get(places[i]));
    }
  }

  public int size() {
    return places.length;
  }

  /** Returns the table's columns, each after a prefix. */
  public List<String> names(String prefix) {
    return attributes.stream().map(attribute -> prefix + Names.quote(attribute.name())).toList();
  }

  /**
   * Returns the rows as a table with this alias. It has a parameter for each column, and a column
   * {@code n}.
   */
  public String table(String alias) {
    return "unnest(%s) WITH ORDINALITY AS %s (%s, n)"
        .formatted(
            IntStream.range(0, size()).mapToObj(this::array).collect(Collectors.joining(", ")),
            alias,
            IntStream.range(0, size()).mapToObj(i -> "c" + i).collect(Collectors.joining(", ")));
  }

  /**
   * Returns the same table without {@code n}, which the server need not store before it reads it.
   */
  String rows(String alias) {
    return IntStream.range(0, size())
        .mapToObj(i -> "unnest(" + array(i) + ") AS c" + i)
        .collect(Collectors.joining(", ", "(SELECT ", ") AS " + alias));
  }

  /** Returns that table's values, in the types of the target's columns. */
  public List<String> values(String alias) {
    return IntStream.range(0, size())
        .mapToObj(i -> attributes.get(i).type().cast(alias + ".c" + i))
        .toList();
  }

  /**
   * Returns the condition that a row of the target, as {@code t}, has the values of that table's
   * row.
   */
  public String match(String alias) {
    return pairs(names("t."), values(alias), " AND ");
  }

  /** Returns each of these values as {@linkplain PostgresType#printed text}. */
  public List<String> printed(List<String> expressions) {
    return IntStream.range(0, size())
        .mapToObj(i -> attributes.get(i).type().printed(expressions.get(i)))
        .toList();
  }

  /** Returns the table's columns, each after a prefix, as {@link ReadBack} reads them. */
  public List<String> readable(String prefix) {
    List<String> names = names(prefix);
    return IntStream.range(0, size())
        .mapToObj(i -> attributes.get(i).type().readable(names.get(i)))
        .toList();
  }

  /** Returns {@code a = x, b = y} and the like. */
  static String pairs(List<String> left, List<String> right, String between) {
    return IntStream.range(0, left.size())
        .mapToObj(i -> left.get(i) + " = " + right.get(i))
        .collect(Collectors.joining(between));
  }

  /** Returns whether PostgreSQL can hold a row's values. */
  public boolean canHold(Row row) {
    try {
      for (int i = 0; i < size(); i++) {
        values.of(row, places[i], keyed[i]);
      }
      return true;
    } catch (UnholdableException e) {
      return false;
    }
  }

  /** Returns the parameters of a {@link #table}. */
  public Object[] parameters(List<Row> rows) throws SQLException {
    Object[] parameters = new Object[size()];
    for (int i = 0; i < size(); i++) {
      boolean whole = isWhole(i);
      @Nullable Object[] array = whole ? new Long[rows.size()] : new String[rows.size()];
      int at = 0;
      for (Row row : rows) {
        Object value = values.of(row, places[i], keyed[i]);
        array[at++] =
            value == null
                ? null
                : whole ? Long.valueOf(((Number) value).longValue()) : TextForm.of(value);
      }
      parameters[i] = array;
    }
    return parameters;
  }

  /**
   * Runs a binary COPY of the rows, which the server takes in while later ones are being written.
   */
  long copy(Connection connection, String statement, List<Row> rows) throws SQLException {
    BinaryForm.Writer[] writers =
        attributes.stream()
            .map(attribute -> BinaryForm.of(attribute.type()))
            .toArray(BinaryForm.Writer[]::new);
    CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
    try {
      ByteWriter out = new ByteWriter(Math.min(2 * COPY_STEP, 256 * rows.size()));
      BinaryForm.begin(out);
      for (Row row : rows) {
        append(row, writers, out);
        if (out.size() >= COPY_STEP) {
          copy.writeToCopy(out.array(), 0, out.size());
          out.truncate(0);
        }
      }
      BinaryForm.end(out);
      copy.writeToCopy(out.array(), 0, out.size());
      return copy.endCopy();
    } catch (SQLException | RuntimeException | Error e) {
      if (copy.isActive()) {
        cancel(copy, e);
      }
      throw e;
    }
  }

  private String array(int column) {
    return isWhole(column) ? "CAST(? AS bigint[])" : "CAST(? AS text[])";
  }

  private boolean isWhole(int column) {
    return INTEGERS.contains(attributes.get(column).type().name());
  }

  /** The driver keeps the connection for a COPY until that has ended. */
  private static void cancel(CopyIn copy, Throwable cause) {
    try {
      copy.cancelCopy();
    } catch (SQLException alsoFailed) {
      cause.addSuppressed(alsoFailed);
    }
  }

  private void append(Row row, BinaryForm.Writer[] writers, ByteWriter out) throws SQLException {
    out.bigEndian(places.length, 2);
    for (int i = 0; i < places.length; i++) {
      Object value = values.of(row, places[i], keyed[i]);
      if (value == null) {
        out.bigEndian(-1, 4);
      } else {
        writers[i].append(value, out);
      }
    }
  }
}
