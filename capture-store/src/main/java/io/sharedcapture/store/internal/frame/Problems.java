package io.sharedcapture.store.internal.frame;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a {@link Problem}, which is also the content of a GAP frame.
 *
 * <p>Format 1 can read only its own reasons. A later one is therefore stored as {@code INTERNAL},
 * with its name in brackets before the detail, and a process that lacks it shows just that. What is
 * read is written back byte for byte, which a subscription's digest relies on.
 */
public final class Problems {
  private static final int MAX_CHARACTERS = 4000;
  private static final Pattern LATER_REASON = Pattern.compile("\\[(\\w+)] ");
  private static final Set<String> REASONS_OF_FORMAT_1 =
      Set.of(
          """
          INVALID_ARGUMENT TIMEOUT CLOSED SOURCE_UNAVAILABLE SOURCE_UNFIT SOURCE_CHANGED
          BINLOG_LOST UNKNOWN_EVENT SERVER_ID_CLASH SAME_SERVER STORE_UNAVAILABLE STORE_UNFIT
          STORE_DAMAGED STORE_FORMAT_NEWER UNKNOWN_CAPTURE OWNED_ELSEWHERE BUDGET_SPENT
          TABLE_NOT_FOUND TABLE_UNSUPPORTED UNLOGGED_CASCADE LOAD_DELAYED UNKNOWN_SUBSCRIPTION
          SUBSCRIPTION_CONFLICT CANCELLED CURSOR_MISMATCH CURSOR_PRUNED GAP SCHEMA_CHANGED
          VALUE_UNREPRESENTABLE SINK_FAILED CHECKPOINT_REFUSED TARGET_UNAVAILABLE TARGET_UNFIT
          TARGET_DRIFT INTERNAL"""
              .split("\\s"));

  private Problems() {}

  public static ByteWriter write(Problem problem) {
    String name = problem.reason().name();
    boolean later = !REASONS_OF_FORMAT_1.contains(name);
    return new ByteWriter()
        .text(later ? Reason.INTERNAL.name() : name)
        .text(shortened(later ? tagged(name, problem.detail()) : problem.detail()))
        .text(shortened(problem.remedy()));
  }

  public static Problem read(ByteReader in) {
    String name = in.text();
    String detail = in.text();
    String remedy = in.text();
    Matcher tag = LATER_REASON.matcher(detail);
    if (name.equals(Reason.INTERNAL.name())
        && tag.lookingAt()
        && !REASONS_OF_FORMAT_1.contains(tag.group(1))) {
      name = tag.group(1);
      detail = detail.substring(tag.end());
    }
    try {
      return new Problem(Reason.valueOf(name), detail, remedy);
    } catch (IllegalArgumentException unknown) {
      return new Problem(Reason.INTERNAL, tagged(name, detail), remedy);
    }
  }

  public static byte @Nullable [] toColumn(@Nullable Problem problem) {
    return problem == null ? null : write(problem).toByteArray();
  }

  public static @Nullable Problem fromColumn(byte @Nullable [] bytes) {
    return bytes == null ? null : read(new ByteReader(bytes));
  }

  /** Returns the refusal for something in the store that is missing or altered. */
  public static Problem damage(String detail) {
    return new Problem(
        Reason.STORE_DAMAGED,
        detail,
        "Run the verifier. Restore the store from a backup, or accept the gap and reload.");
  }

  private static String tagged(String reason, String detail) {
    return "[" + reason + "] " + detail;
  }

  private static String shortened(String text) {
    return text.length() <= MAX_CHARACTERS ? text : text.substring(0, MAX_CHARACTERS);
  }
}
