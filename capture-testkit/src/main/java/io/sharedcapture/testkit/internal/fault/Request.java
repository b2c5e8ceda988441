package io.sharedcapture.testkit.internal.fault;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Chooses the statement at which a fault fires. Immutable, so one can serve many rules.
 *
 * <p>A statement that the server prepared matches when it is executed, by its text with the
 * placeholders still in it.
 */
public final class Request {
  private final String description;
  private final BiPredicate<SentStatement, Supplier<List<SentStatement>>> test;

  private Request(
      String description, BiPredicate<SentStatement, Supplier<List<SentStatement>>> test) {
    this.description = description;
    this.test = test;
  }

  /** A statement that contains the text, in any letter case. */
  public static Request containing(String text) {
    return finding("containing '" + text + "'", Pattern.quote(text));
  }

  /** A statement in which the expression is found. It ignores case, and a dot matches newlines. */
  public static Request matching(String regex) {
    return finding("matching /" + regex + "/", regex);
  }

  /** Any COMMIT. */
  public static Request commit() {
    return new Request("a COMMIT", (statement, transaction) -> statement.commits());
  }

  /**
   * The COMMIT of a transaction that ran a matching statement, even before the rule was armed. A
   * statement in autocommit mode has no COMMIT: match the statement itself.
   */
  public static Request commitAfter(Request earlier) {
    return new Request("the COMMIT after " + earlier, commit().after(earlier).test);
  }

  /** Narrows this to statements in a transaction that has run a matching one. */
  public Request after(Request earlier) {
    return new Request(
        description + " after " + earlier,
        test.and(
            (statement, transaction) ->
                transaction.get().stream().anyMatch(ran -> earlier.matches(ran, transaction))));
  }

  /** Narrows this to statements outside a transaction. */
  public Request alone() {
    return new Request(
        description + " outside a transaction",
        test.and((statement, transaction) -> transaction.get().size() == 1));
  }

  /**
   * Narrows this to requests that hold the value's UTF-8 bytes, in their text or a parameter. A
   * COMMIT holds no values, so narrow the argument of {@link #commitAfter}, not its result.
   */
  public Request carrying(String value) {
    byte[] bytes = value.getBytes(UTF_8);
    return new Request(
        description + " that carries '" + value + "'",
        test.and((statement, transaction) -> statement.packet().contains(bytes)));
  }

  boolean matches(SentStatement statement, Supplier<List<SentStatement>> transaction) {
    return test.test(statement, transaction);
  }

  private static Request finding(String description, String regex) {
    Pattern pattern = Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    return new Request(
        "a statement " + description,
        (statement, transaction) -> pattern.matcher(statement.text()).find());
  }

  @Override
  public String toString() {
    return description;
  }
}
