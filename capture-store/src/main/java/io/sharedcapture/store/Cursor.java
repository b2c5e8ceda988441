package io.sharedcapture.store;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.store.internal.state.Bookmark;
import java.io.Serializable;

/**
 * How far one subscription has been read. A cursor has a checksum of its place in the log, so it is
 * refused on any other subscription and on a log with another history.
 *
 * @param text the form to store: at most {@value #MAX_LENGTH} ASCII characters. Text that was cut
 *     or altered is refused with {@code CURSOR_MISMATCH}
 */
public record Cursor(String text) implements Serializable {
  /** The longest {@link #text}. */
  public static final int MAX_LENGTH = 160;

  public Cursor {
    text = required(text, "cursor's text").strip();
    Bookmark.parse(text);
  }

  /** Returns the position of the last thing that was read. */
  public Position position() {
    return new Position(Bookmark.parse(text).position());
  }

  @Override
  public String toString() {
    return text;
  }
}
