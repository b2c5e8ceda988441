package io.sharedcapture.store.internal.frame;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.bytes.ByteWriter;
import org.jspecify.annotations.Nullable;

/** The stored form of a {@link Problem}, which is also the content of a GAP frame. */
public final class Problems {
  private static final int MAX_CHARACTERS = 4000;

  private Problems() {}

  public static ByteWriter write(Problem problem) {
    return new ByteWriter()
        .text(problem.reason().name())
        .text(shortened(problem.detail()))
        .text(shortened(problem.remedy()));
  }

  public static Problem read(ByteReader in) {
    return new Problem(in.constant(Reason.class), in.text(), in.text());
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

  private static String shortened(String text) {
    return text.length() <= MAX_CHARACTERS ? text : text.substring(0, MAX_CHARACTERS);
  }
}
