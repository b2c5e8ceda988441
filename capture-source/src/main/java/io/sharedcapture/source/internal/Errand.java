package io.sharedcapture.source.internal;

import io.sharedcapture.store.internal.Worker;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** One piece of a consumer's work in the store, on a thread of its own that ends with it. */
final class Errand<T> {
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Worker worker;

  private Errand(String name, Supplier<T> work) {
    worker = new Worker(name, true, () -> result.completeAsync(work, Runnable::run));
  }

  static <T> Errand<T> start(String name, Supplier<T> work) {
    Errand<T> errand = new Errand<>(name, work);
    errand.worker.start();
    return errand;
  }

  boolean isDone() {
    return result.isDone();
  }

  /** Waits for the work and its thread to end, however that is. */
  void await() {
    result.handle((value, failure) -> true).join();
    worker.stop();
  }

  /** Waits, and returns or throws what the work did. */
  T get() {
    await();
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }
}
