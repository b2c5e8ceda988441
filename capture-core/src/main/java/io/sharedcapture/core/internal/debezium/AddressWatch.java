package io.sharedcapture.core.internal.debezium;

import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.threads.Worker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/**
 * Ends a dump whose server is no longer the one at the source's address. After a switchover the old
 * primary stays up, and its connection looks just like that of a source where nothing happens.
 */
final class AddressWatch implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofSeconds(5);

  private final Source source;
  private final DumpClient client;
  private final Pipeline pipeline;
  private final Worker worker = new Worker("address", true, this::run);

  AddressWatch(Source source, DumpClient client, Pipeline pipeline) {
    this.source = source;
    this.client = client;
    this.pipeline = pipeline;
  }

  void start() {
    worker.start();
  }

  /** A connection that is being opened cannot be cut, and is not worth waiting for. */
  @Override
  public void close() {
    worker.requestStop();
    worker.join(Duration.ofSeconds(1));
  }

  private void run() {
    while (worker.pause(INTERVAL)) {
      Optional<Problem> doubt = look();
      if (!worker.isStopping()) {
        pipeline.doubt(doubt);
      }
    }
  }

  /** A source that only refuses new connections is read on: a full server is no reason to stop. */
  private Optional<Problem> look() {
    try {
      if (!client.isAtItsAddress() && !worker.isStopping()) {
        pipeline.fail(
            new CaptureException(
                Reason.SOURCE_UNAVAILABLE,
                "The server at "
                    + source.url()
                    + " does not have the reader's connection any more.",
                "Nothing is needed if it has all that was read: the reader checks it."));
      }
      return Optional.empty();
    } catch (SQLException | RuntimeException e) {
      Problem failure = source.failure(e).problem();
      return Optional.of(
          new Problem(
              failure.reason(),
              "The reader cannot tell whether it still reads the server at the source's address. "
                  + failure.detail(),
              failure.remedy()));
    }
  }
}
