package io.sharedcapture.testkit.matrix;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How often a change may take effect in a sink's target. */
public final class Promise {
  /** Reads a target's record of what has taken effect in it. */
  @FunctionalInterface
  public interface Journal {
    /** Returns each applied change's {@code id()}, once for every time that it took effect. */
    List<String> appliedIds(Target target) throws Exception;
  }

  private final @Nullable Journal journal;

  private Promise(@Nullable Journal journal) {
    this.journal = journal;
  }

  /** A change may be applied again after a failure, and the target's rows still end up right. */
  public static Promise atLeastOnce() {
    return new Promise(null);
  }

  /** No change takes effect twice. Rows cannot show that, so the matrix reads a journal. */
  public static Promise exactlyOnce(Journal journal) {
    return new Promise(journal);
  }

  Optional<Journal> journal() {
    return Optional.ofNullable(journal);
  }
}
