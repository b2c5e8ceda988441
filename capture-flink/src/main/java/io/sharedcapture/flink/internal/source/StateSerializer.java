package io.sharedcapture.flink.internal.source;

import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.io.IOException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Gives Flink the bytes of a split or of the enumerator's state. */
record StateSerializer<T>(BiConsumer<T, ByteWriter> writer, Function<ByteReader, T> reader)
    implements SimpleVersionedSerializer<T> {
  private static final int VERSION = 1;

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(T state) {
    ByteWriter out = new ByteWriter();
    writer.accept(state, out);
    return out.toByteArray();
  }

  @Override
  public T deserialize(int version, byte[] bytes) throws IOException {
    if (version != VERSION) {
      throw new IOException(
          "The state was written by a later version of Shared Capture. Upgrade the connector.");
    }
    return reader.apply(new ByteReader(bytes));
  }
}
