package io.sharedcapture.sink.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.util.PGobject;

/**
 * Some columns of a source's rows, on their way to a table's. They travel by COPY, or as one array
 * for each column, so a statement's text is the same for any number of rows.
 */
public final class Fields {
  private static final int COPY_STEP = 32 << 10;
  private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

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
            String.join(", ", Collections.nCopies(size(), "CAST(? AS text[])")),
            alias,
            IntStream.range(0, size()).mapToObj(i -> "c" + i).collect(Collectors.joining(", ")));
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
      ByteWriter out = new ByteWriter(16 * rows.size()).u8('{');
      for (Row row : rows) {
        if (out.size() > 1) {
          out.u8(',');
        }
        Object value = values.of(row, places[i], keyed[i]);
        if (value == null) {
          out.u8('N').u8('U').u8('L').u8('L');
        } else {
          append(value, false, out.u8('"'));
          out.u8('"');
        }
      }
      PGobject array = new PGobject();
      array.setType("_text");
      array.setValue(new String(out.u8('}').array(), 0, out.size(), UTF_8));
      parameters[i] = array;
    }
    return parameters;
  }

  /** Runs a COPY of the rows, which the server takes in while later ones are being written. */
  long copy(Connection connection, String statement, List<Row> rows) throws SQLException {
    CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(statement);
    try {
      ByteWriter out = new ByteWriter(Math.min(2 * COPY_STEP, 256 * rows.size()));
      for (Row row : rows) {
        for (int i = 0; i < places.length; i++) {
          Object value = values.of(row, places[i], keyed[i]);
          if (value == null) {
            out.u8('\\').u8('N');
          } else {
            append(value, true, out);
          }
          out.u8(i + 1 < places.length ? '\t' : '\n');
        }
        if (out.size() >= COPY_STEP) {
          copy.writeToCopy(out.array(), 0, out.size());
          out.truncate(0);
        }
      }
      copy.writeToCopy(out.array(), 0, out.size());
      return copy.endCopy();
    } catch (SQLException | RuntimeException | Error e) {
      if (copy.isActive()) {
        cancel(copy, e);
      }
      throw e;
    }
  }

  /** The driver keeps the connection for a COPY until that has ended. */
  private static void cancel(CopyIn copy, Throwable cause) {
    try {
      copy.cancelCopy();
    } catch (SQLException alsoFailed) {
      cause.addSuppressed(alsoFailed);
    }
  }

  /**
   * Appends a value as a field of COPY, or as what stands between the quotes of an array's element.
   */
  private static void append(Object value, boolean forCopy, ByteWriter out) {
    if (value instanceof byte[] bytes) {
      out.u8('\\').u8('\\').u8('x');
      for (byte each : bytes) {
        out.u8(HEX[each >> 4 & 15]).u8(HEX[each & 15]);
      }
      return;
    }
    byte[] text = ((String) value).getBytes(UTF_8);
    int done = 0;
    for (int i = 0; i < text.length; i++) {
      byte each = text[i];
      if (each == '\\' || (forCopy ? each == '\t' || each == '\n' || each == '\r' : each == '"')) {
        out.raw(text, done, i - done).u8('\\');
        out.u8(each == '\t' ? 't' : each == '\n' ? 'n' : each == '\r' ? 'r' : each);
        done = i + 1;
      }
    }
    out.raw(text, done, text.length - done);
  }
}
