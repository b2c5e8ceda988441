package io.sharedcapture.values.internal;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import org.jspecify.annotations.Nullable;

/** What this JVM's heap can take. A row is held whole, and several times over on its way. */
public final class Heap {
  private static final long BYTES = Runtime.getRuntime().maxMemory();

  /** What to do when the heap is too small. */
  public static final String REMEDY =
      "Run with a larger -Xmx: rows of the largest size, 16 MiB, need 256m. Or subscribe without the large column.";

  private Heap() {}

  /** Returns the size of the largest thing of which the heap has room for so many copies. */
  public static int roomFor(int copies) {
    return (int) Math.min(Integer.MAX_VALUE, BYTES / copies);
  }

  /** Returns the heap as a message names it. */
  public static String name() {
    return "this JVM's heap of " + (BYTES >> 20) + " MiB";
  }

  /** Returns whether a failure came of a full heap. The JDBC driver hides that in its own. */
  public static boolean ranOut(@Nullable Throwable failure) {
    return failure != null && (failure instanceof OutOfMemoryError || ranOut(failure.getCause()));
  }

  /** Returns the problem of something, such as "A row of shop.orders", that does not fit. */
  public static Problem tooSmallFor(String what) {
    return new Problem(Reason.OUT_OF_MEMORY, what + " does not fit in " + name() + ".", REMEDY);
  }
}
