package io.sharedcapture.account;

import static io.sharedcapture.values.internal.Arguments.required;

/**
 * A user and a password, or a token in its place. Its text form leaves the password out.
 *
 * <p>Where a method takes a supplier of these, that is asked for each new connection, from any of
 * the library's threads. If it throws, the connection has failed, and is tried again like any
 * other.
 */
public record Credentials(String user, String password) {
  /** Refuses nulls. */
  public Credentials {
    required(user, "user");
    required(password, "password");
  }

  @Override
  public String toString() {
    return "Credentials of " + user;
  }
}
