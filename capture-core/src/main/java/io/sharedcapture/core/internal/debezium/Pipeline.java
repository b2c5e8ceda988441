package io.sharedcapture.core.internal.debezium;

import io.sharedcapture.core.internal.reader.SealedBatch;
import io.sharedcapture.error.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/**
 * What runs inside the engine. Debezium's binlog thread fills it with events; its task thread takes
 * batches out and has them stored.
 */
public interface Pipeline {
  /** Reads the dump's events from their connection until that, or the reading, fails. */
  void read(InputStream events) throws IOException;

  /** Ends the pipeline. Only the first failure counts, and nothing is read after it. */
  void fail(Throwable failure);

  /** Says why it is not known whether the right server is being read, or that it is known again. */
  void doubt(Optional<Problem> why);

  /** Waits for the next batch; empty once the pipeline has ended. */
  Optional<SealedBatch> next();

  /** Returns once the batch is durable, and throws otherwise. */
  void store(SealedBatch batch);
}
