package io.sharedcapture.testkit.matrix;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the store's tables in plain SQL, so that a case relies on none of the code that it tests.
 */
record StoreProbe(Database store) {
  private static final String FRAMES =
      "SELECT number, digest, SHA2(payload, 256) FROM capture_frame";

  /** Returns a numeric column of the root row. */
  long root(String column) {
    return store.number("SELECT " + column + " FROM capture_root");
  }

  /** Returns a numeric column of a name's newest subscription. */
  long subscription(String name, String column) {
    return store.number("SELECT " + column + newest(name));
  }

  /** Returns the numbers of the frames of one kind on a subscription's stream, in order. */
  List<Long> frames(String name, String kind) {
    return store
        .column(
            "SELECT number FROM capture_frame WHERE kind = '"
                + kind
                + "' AND stream = (SELECT stream"
                + newest(name)
                + ") ORDER BY number")
        .stream()
        .map(Long::valueOf)
        .toList();
  }

  String checkpoint(String name) {
    return store
        .column(
            "SELECT released FROM capture_cursor WHERE subscription = (SELECT id"
                + newest(name)
                + ")")
        .get(0);
  }

  boolean hasProblem(String name) {
    return store.number(
            "SELECT COUNT(problem) FROM capture_cursor WHERE subscription = (SELECT id"
                + newest(name)
                + ")")
        == 1;
  }

  /** Returns whether a subscription has no load to finish, and has released its last frame. */
  boolean isDrained(String name) {
    return store.number(
            """
            SELECT COUNT(*) FROM capture_subscription u
            JOIN capture_cursor c ON c.subscription = u.id JOIN capture_stream s ON s.id = u.stream
            WHERE u.phase <> 'LOADING' AND c.rewind IS NULL
              AND c.released_frame >= IF(u.stop_frame > 0, u.stop_frame, s.head_frame)
              AND u.id = (SELECT id"""
                + newest(name)
                + ")")
        == 1;
  }

  /** Returns all that the store holds, but for who runs and what they have reported. */
  List<List<Map<String, @Nullable String>>> everything() {
    return List.of(
        store.rows(
            "SELECT token, epoch, source_uuid, resume_point, head_frame, head_position, log_bytes,"
                + " registry_version FROM capture_root"),
        store.rows(FRAMES + " ORDER BY number"),
        store.rows("SELECT * FROM capture_stream ORDER BY id"),
        store.rows("SELECT * FROM capture_subscription ORDER BY id"),
        store.rows("SELECT id, SHA2(payload, 256) FROM capture_piece ORDER BY id"),
        store.rows("SELECT subscription, released FROM capture_cursor ORDER BY subscription"));
  }

  /** Returns the frames up to a number that a subscription has not released. */
  List<Map<String, @Nullable String>> unread(String name, long upTo) {
    return store.rows(
        FRAMES
            + " WHERE number <= "
            + upTo
            + " AND stream = (SELECT stream"
            + newest(name)
            + ")"
            + " AND number > (SELECT released_frame FROM capture_cursor WHERE subscription = (SELECT id"
            + newest(name)
            + ")) ORDER BY number");
  }

  private static String newest(String name) {
    return " FROM capture_subscription WHERE name = '"
        + name
        + "' ORDER BY generation DESC LIMIT 1";
  }
}
