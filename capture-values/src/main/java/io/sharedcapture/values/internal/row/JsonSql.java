package io.sharedcapture.values.internal.row;

import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.sql.SQLDataException;
import java.util.BitSet;

/**
 * SQL for exactly one JSON document. No statement takes the binary form, so the server parses the
 * text, and the values that this would change are made apart and put in.
 */
final class JsonSql {
  /** Fails with error 3141 if it is evaluated. */
  static final String REFUSE = "JSON_EXTRACT('not exact', '$')";

  /** Each path costs the server as much as the whole document, so many suit only a short one. */
  private static final int FEW_PATHS = 4;

  private static final int MAX_PATHS_TIMES_BYTES = 64 << 10;

  private JsonSql() {}

  static String of(JsonDocument document) throws SQLDataException {
    byte[] text = document.text();
    BitSet typed = new BitSet();
    for (JsonScalars scalar = new JsonScalars(text); scalar.next(); ) {
      if (JsonScalarSql.isNeeded(document.typeOf(scalar), scalar)) {
        typed.set(scalar.start());
      }
    }
    int count = typed.cardinality();
    JsonColumnValues columns = new JsonColumnValues();
    String value;
    if (count == 0) {
      value = parsed(text);
    } else if (count <= FEW_PATHS || (long) count * text.length <= MAX_PATHS_TIMES_BYTES) {
      value = replaced(document, typed, columns);
    } else {
      value = JsonLevels.sql(document, typed, columns);
    }
    // Bytes that are not UTF-8, or too many, give NULL with no more than a warning.
    return "IFNULL(" + columns.around(value) + "," + REFUSE + ")";
  }

  private static String replaced(JsonDocument document, BitSet typed, JsonColumnValues columns)
      throws SQLDataException {
    byte[] text = document.text();
    ByteWriter rest = new ByteWriter();
    StringBuilder arguments = new StringBuilder();
    int done = 0;
    for (JsonScalars scalar = new JsonScalars(text); scalar.next(); ) {
      if (typed.get(scalar.start())) {
        rest.raw(text, done, scalar.start() - done).u8('0');
        done = JsonScalars.tokenEnd(text, scalar.start());
        arguments.append(',').append(SqlLiterals.utf8(scalar.path())).append(',');
        arguments.append(JsonScalarSql.of(document.typeOf(scalar), scalar, columns).sql());
      }
    }
    rest.raw(text, done, text.length - done);
    return "JSON_REPLACE(" + parsed(rest.toByteArray()) + arguments + ")";
  }

  private static String parsed(byte[] text) {
    return "CAST(" + SqlLiterals.utf8(text) + " AS JSON)";
  }
}
