package io.sharedcapture.compare;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** The two tables, and a thread with which both servers work at once. */
final class Sides implements AutoCloseable {
  /** The two answers to one question. */
  record Both<T>(T source, T target) {}

  final Side source;
  final Side target;
  private final ExecutorService second =
      Executors.newSingleThreadExecutor(work -> new Thread(work, "shared-capture-compare"));

  Sides(Side source, Side target) {
    this.source = source;
    this.target = target;
  }

  static void endIfInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CaptureException(Reason.CLOSED, "The thread was interrupted.", "Compare again.");
    }
  }

  /** Returns, or fails, only once neither connection is in use. */
  <T> Both<T> ask(Function<Side, T> question) {
    endIfInterrupted();
    CompletableFuture<T> ofTarget =
        CompletableFuture.supplyAsync(() -> question.apply(target), second);
    try {
      T ofSource = question.apply(source);
      return new Both<>(ofSource, ofTarget.join());
    } catch (CompletionException e) {
      throw e.getCause() instanceof CaptureException failure ? failure : e;
    } finally {
      ofTarget.handle((answer, failure) -> true).join();
    }
  }

  @Override
  public void close() {
    second.shutdown();
  }
}
