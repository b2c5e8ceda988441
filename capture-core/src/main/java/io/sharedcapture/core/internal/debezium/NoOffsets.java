package io.sharedcapture.core.internal.debezium;

import io.debezium.config.Configuration;
import io.debezium.spi.storage.OffsetStorageReader;
import io.debezium.spi.storage.OffsetStorageWriter;
import io.debezium.spi.storage.OffsetStore;
import io.debezium.spi.storage.OffsetStoreProvider;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * The engine's offset store, which keeps nothing and never flushes. The resume point is committed
 * with the frames, and is given to the task at each start. The engine finds this as a service.
 */
public final class NoOffsets implements OffsetStoreProvider {
  static final String NAME = "shared-capture";

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public OffsetStore create(Configuration configuration) {
    return new Store();
  }

  private static final class Store
      implements OffsetStore, OffsetStorageReader, OffsetStorageWriter {
    @Override
    public void configure(Configuration configuration) {}

    @Override
    public void start() {}

    @Override
    public void stop() {}

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
      return CompletableFuture.completedFuture(Map.of());
    }

    @Override
    public Future<Void> set(Map<ByteBuffer, ByteBuffer> values, Callback<Void> callback) {
      return doFlush(callback);
    }

    @Override
    public OffsetStorageReader createReader(String namespace) {
      return this;
    }

    @Override
    public OffsetStorageWriter createWriter(String namespace) {
      return this;
    }

    @Override
    public <T> Map<String, Object> offset(Map<String, T> partition) {
      return Map.of();
    }

    @Override
    public void offset(Map<String, ?> partition, Map<String, ?> offset) {}

    @Override
    public <T> Map<Map<String, T>, Map<String, Object>> offsets(
        Collection<Map<String, T>> partitions) {
      return Map.of();
    }

    @Override
    public boolean beginFlush(long timeout, TimeUnit unit) {
      return false;
    }

    @Override
    public void cancelFlush() {}

    @Override
    public Future<Void> doFlush(Callback<Void> callback) {
      return CompletableFuture.failedFuture(
          new UnsupportedOperationException("No flush was begun"));
    }
  }
}
