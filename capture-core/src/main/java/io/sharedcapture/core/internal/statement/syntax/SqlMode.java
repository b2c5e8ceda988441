package io.sharedcapture.core.internal.statement.syntax;

/** A session's {@code sql_mode}, as the binlog's bit set. */
public record SqlMode(long bits) {
  /** Reads names in double quotes as well as in backticks. */
  public static final SqlMode ANSI_QUOTES = new SqlMode(1 << 2);

  /** Says whether {@code REAL} means {@code FLOAT}. */
  public boolean realAsFloat() {
    return has(0);
  }

  /** Says whether double quotes enclose identifiers. */
  public boolean ansiQuotes() {
    return has(2);
  }

  /** Says whether a backslash in a string escapes the next character. */
  public boolean backslashEscapes() {
    return !has(20);
  }

  /** Says whether a value that does not fit fails the statement, in every storage engine. */
  public boolean strict() {
    return has(21) || has(22);
  }

  /**
   * Says whether dates such as {@code 2023-02-31} and {@code 2023-00-15} are stored as they are.
   */
  public boolean allowsEveryDate() {
    return has(25) && !has(23);
  }

  /** Says whether a zero in an {@code AUTO_INCREMENT} column stays zero. */
  public boolean keepsZeroInAutoIncrement() {
    return has(19);
  }

  /** Says whether reading a {@code CHAR} pads it with spaces. */
  public boolean padsChar() {
    return has(31);
  }

  /** Says whether surplus fractions of a second are cut off rather than rounded. */
  public boolean truncatesFractions() {
    return has(32);
  }

  /** Says whether {@code ||}, {@code NOT} and subtraction mean what they do by default. */
  public boolean hasPlainOperators() {
    return !has(1) && !has(6) && !has(29);
  }

  private boolean has(int bit) {
    return (bits >>> bit & 1) != 0;
  }
}
