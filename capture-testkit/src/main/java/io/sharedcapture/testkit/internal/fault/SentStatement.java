package io.sharedcapture.testkit.internal.fault;

import java.util.regex.Pattern;

/**
 * A statement that a client asked the server to run.
 *
 * @param text the SQL, with placeholders if the server prepared it
 * @param packet the request, which holds any parameters
 */
record SentStatement(String text, Packet packet) {
  private static final String COMMENTS = "\\s*(?:/\\*.*?\\*/\\s*)*";
  private static final Pattern BEGIN =
      Pattern.compile("(?is)" + COMMENTS + "(?:BEGIN|START\\s+TRANSACTION)\\b");
  private static final Pattern COMMIT =
      Pattern.compile("(?is)(?:^" + COMMENTS + "|;\\s*)COMMIT(?:\\s+WORK)?[\\s;]*$");

  boolean begins() {
    return BEGIN.matcher(text).lookingAt();
  }

  /** Also true of several statements in one request, if the last is a COMMIT. */
  boolean commits() {
    return COMMIT.matcher(text).find();
  }
}
