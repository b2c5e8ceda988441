package io.sharedcapture.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.testkit.internal.Await;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.ExceptionUtils;

/** A running job, and its results so far. */
final class Job<T> implements AutoCloseable {
  final JobClient client;
  private final Recording<T> recording = new Recording<>();
  private final CompletableFuture<JobExecutionResult> end;

  Job(DataStream<T> stream) {
    recording.attachTo(stream);
    try {
      client = stream.getExecutionEnvironment().executeAsync();
    } catch (Exception e) {
      throw new AssertionError("The job was not submitted", e);
    }
    end = client.getJobExecutionResult();
  }

  List<T> results() {
    return recording.results();
  }

  /** Waits until a checkpoint has completed with some results, and returns those. */
  List<T> awaitCheckpointed(int count) {
    until(
        () -> "a checkpoint has " + count + " results",
        () -> recording.checkpointed().size() >= count);
    return recording.checkpointed();
  }

  /** Waits for a number of results, and returns all. */
  List<T> await(int count) {
    until(
        () -> count + " results come, of which there are " + results().size(),
        () -> results().size() >= count);
    return results();
  }

  /** Waits until the changelog adds up to these rows. It must never retract a row that it lacks. */
  void awaitRows(List<String> expected) {
    until(() -> "the rows are " + expected + ", and not " + rows(), () -> rows().equals(expected));
  }

  /**
   * Waits for a condition, and fails at once if the job does. It leaves the processor to the job
   * meanwhile.
   */
  void until(Supplier<String> expectation, BooleanSupplier condition) {
    Await.until(
        expectation,
        () -> {
          if (end.isCompletedExceptionally()) {
            end.join();
          }
          LockSupport.parkNanos(Duration.ofMillis(40).toNanos());
          return condition.getAsBoolean();
        });
  }

  /** Waits until it has finished, and returns all results. */
  List<T> finished() {
    until(() -> "the job finishes", end::isDone);
    end.join();
    return results();
  }

  /** Waits until it has failed, and returns the library's reason. */
  CaptureException failure() {
    Await.until("the job fails", end::isDone);
    Throwable failure = catchThrowable(end::join);
    return ExceptionUtils.findThrowableSerializedAware(
            failure, CaptureException.class, getClass().getClassLoader())
        .orElseThrow(() -> new AssertionError("The job ended for another reason", failure));
  }

  String savepoint(Path folder) {
    return client.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL).join();
  }

  @Override
  public void close() {
    if (!end.isDone()) {
      client.cancel().exceptionally(endedMeanwhile -> null).join();
      Await.until("the job is cancelled", end::isDone);
    }
  }

  List<String> rows() {
    Map<String, Integer> counts = new TreeMap<>();
    for (T result : results()) {
      var row = (org.apache.flink.types.Row) result;
      String line = IntStream.range(0, row.getArity()).mapToObj(row::getField).toList().toString();
      boolean adds = row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER;
      assertThat(counts.merge(line, adds ? 1 : -1, Integer::sum))
          .as(row.toString())
          .isNotNegative();
    }
    return counts.entrySet().stream()
        .flatMap(each -> Collections.nCopies(each.getValue(), each.getKey()).stream())
        .toList();
  }
}
