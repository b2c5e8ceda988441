package io.sharedcapture.schema;

/**
 * What a column holds when an insert does not name it. A default of NULL is no default at all. The
 * constructor may gain components: to make one for a test, use a static method.
 *
 * @param kind how to read the text
 * @param text the value or expression, as the kind describes it
 */
public record ColumnDefault(Kind kind, String text) {
  /** The forms that a default takes. The names are stable and are stored. */
  public enum Kind {
    /** A constant: the text is the value itself, without quotes or escapes. TIMESTAMP is in UTC. */
    LITERAL,
    /** A constant: the text is the value's bytes as hexadecimal digits. */
    BYTES,
    /** {@code CURRENT_TIMESTAMP} at the column's precision. The text is empty. */
    NOW,
    /** The text is an SQL expression under the default SQL mode, without the outer parentheses. */
    EXPRESSION
  }

  /** Returns a constant default, given as the value itself. */
  public static ColumnDefault literal(String value) {
    return new ColumnDefault(Kind.LITERAL, value);
  }

  /** Returns a constant default, given as hexadecimal digits. */
  public static ColumnDefault bytes(String hex) {
    return new ColumnDefault(Kind.BYTES, hex);
  }

  /** Returns the default {@code CURRENT_TIMESTAMP}. */
  public static ColumnDefault now() {
    return new ColumnDefault(Kind.NOW, "");
  }

  /** Returns a default that the server computes for each row. */
  public static ColumnDefault expression(String sql) {
    return new ColumnDefault(Kind.EXPRESSION, sql);
  }

  /** Returns whether every row gets the same value, whenever and wherever it is inserted. */
  public boolean isConstant() {
    return kind == Kind.LITERAL || kind == Kind.BYTES;
  }
}
