package io.sharedcapture.flink.internal.types;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeCodec;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * Writes changes with {@link ChangeCodec}. Savepoints name its snapshot's class, so that must stay.
 */
public final class ChangeSerializer extends BytesSerializer<Change> {
  private static final long serialVersionUID = 1;

  private transient @Nullable ChangeCodec codec;

  /** What a savepoint keeps of the serializer. */
  public static final class Snapshot extends SimpleTypeSerializerSnapshot<Change> {
    public Snapshot() {
      super(ChangeSerializer::new);
    }
  }

  @Override
  public byte[] encode(Change change) {
    return codec().encode(change);
  }

  @Override
  public Change decode(byte[] bytes) {
    return codec().decode(bytes);
  }

  @Override
  public TypeSerializer<Change> duplicate() {
    return new ChangeSerializer();
  }

  @Override
  public TypeSerializerSnapshot<Change> snapshotConfiguration() {
    return new Snapshot();
  }

  private ChangeCodec codec() {
    if (codec == null) {
      codec = new ChangeCodec();
    }
    return codec;
  }
}
