package io.sharedcapture.flink.internal.types;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** A serializer of immutable values that have a binary form of their own. */
public abstract class BytesSerializer<T> extends TypeSerializer<T> {
  private static final long serialVersionUID = 1;

  protected abstract byte[] encode(T value);

  protected abstract T decode(byte[] bytes);

  @Override
  public final void serialize(T value, DataOutputView out) throws IOException {
    byte[] bytes = encode(value);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  @Override
  public final T deserialize(DataInputView in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return decode(bytes);
  }

  @Override
  public final T deserialize(T reuse, DataInputView in) throws IOException {
    return deserialize(in);
  }

  @Override
  public final void copy(DataInputView in, DataOutputView out) throws IOException {
    int length = in.readInt();
    out.writeInt(length);
    out.write(in, length);
  }

  @Override
  public final T copy(T value) {
    return value;
  }

  @Override
  public final T copy(T value, T reuse) {
    return value;
  }

  @Override
  public final boolean isImmutableType() {
    return true;
  }

  /** An immutable value is never reused, so none is needed. */
  @Override
  public final @Nullable T createInstance() {
    return null;
  }

  @Override
  public final int getLength() {
    return -1;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof BytesSerializer<?> that
        && getClass().getName().equals(that.getClass().getName());
  }

  @Override
  public final int hashCode() {
    return getClass().getName().hashCode();
  }
}
