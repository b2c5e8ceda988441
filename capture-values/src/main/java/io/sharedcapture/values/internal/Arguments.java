package io.sharedcapture.values.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import org.jspecify.annotations.Nullable;

/** Checks on what the host passes in, where a null would otherwise fail late or not at all. */
public final class Arguments {
  private Arguments() {}

  /** Returns the value, or refuses a null. {@code what} names it after "The". */
  public static <T> T required(@Nullable T value, String what) {
    if (value == null) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The " + what + " is null.",
          "Give one. If it comes from a variable or a setting, check that that is set.");
    }
    return value;
  }
}
