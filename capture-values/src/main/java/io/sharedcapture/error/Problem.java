package io.sharedcapture.error;

import java.io.Serializable;

/**
 * Something that needs attention. Neither text ever holds a password or a row's values.
 *
 * @param reason the code to act on
 * @param detail what was found, as whole sentences
 * @param remedy what to do about it, as whole sentences
 */
public record Problem(Reason reason, String detail, String remedy) implements Serializable {
  @Override
  public String toString() {
    return detail + " " + remedy + " [" + reason + "]";
  }
}
