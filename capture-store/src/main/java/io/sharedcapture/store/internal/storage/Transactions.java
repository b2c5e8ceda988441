package io.sharedcapture.store.internal.storage;

import java.util.function.Consumer;
import java.util.function.Function;

/** The ways to work on a capture's rows. Each fails with a {@code CaptureException}. */
public interface Transactions extends Snapshots {
  /** Runs statements that each commit by themselves. */
  <T> T use(Function<Tables, T> work);

  /** Runs one transaction, which should begin by locking the root row. */
  <T> T transaction(Function<Tables, T> work);

  /** Runs a statement that commits by itself and has no result. */
  default void write(Consumer<Tables> work) {
    use(
        tables -> {
          work.accept(tables);
          return tables;
        });
  }
}
