package io.sharedcapture.core.internal.debezium;

import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * What runs inside the engine. Debezium's binlog thread fills it with events; its task thread takes
 * batches out and has them stored.
 *
 * @param <B> a batch, which travels through the engine as the value of one record
 */
public interface Pipeline<B> {
  /** Reads the dump's events from their connection until that, or the reading, fails. */
  void read(InputStream events) throws IOException;

  /** Ends the pipeline. Only the first failure counts, and nothing is read after it. */
  void fail(Throwable failure);

  /** Waits for the next batch; empty once the pipeline has ended. */
  Optional<B> next();

  /** Returns once the batch is durable, and throws otherwise. */
  void store(B batch);

  /** Runs between the two steps of acknowledging a stored batch. */
  void midAcknowledgement();
}
