package io.sharedcapture.store.internal.frame;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A payload is a codec id and the content in that codec. */
public final class Payloads {

  private static final int MAX_CONTENT_BYTES = 48 << 20;
  private static final int PLAIN = 0;
  private static final int ZSTD = 1;
  private static final int LEVEL = 1;
  private static final int WORTH_COMPRESSING = 256;

  /** Beyond a commit's usual size. Such content is compressed only if that halves it. */
  private static final int HUGE = 12 << 20;

  private Payloads() {}

  public static byte[] pack(ByteWriter content) {
    int size = content.size();
    if (size > MAX_CONTENT_BYTES) {
      throw new IllegalStateException("A frame of " + size + " bytes could not be read back");
    }
    byte[] packed = size < WORTH_COMPRESSING ? null : compress(content.array(), size);
    return packed != null && packed.length <= size
        ? packed
        : new ByteWriter(size + 1).u8(PLAIN).raw(content.array(), 0, size).array();
  }

  /** Huge content that stays huge is left plain, which spares writer and readers a copy of it. */
  private static byte @Nullable [] compress(byte[] content, int size) {
    byte[] packed = new byte[1 + (size > HUGE ? size / 2 : (int) Zstd.compressBound(size))];
    packed[0] = ZSTD;
    try {
      long length = Zstd.compressByteArray(packed, 1, packed.length - 1, content, 0, size, LEVEL);
      return Zstd.isError(length) ? null : Arrays.copyOf(packed, 1 + (int) length);
    } catch (ZstdException noRoom) {
      return null;
    }
  }

  public static ByteReader unpack(byte[] payload) {
    ByteReader in = new ByteReader(payload);
    return switch (in.u8()) {
      case PLAIN -> in;
      case ZSTD -> new ByteReader(decompress(payload));
      default -> throw new MalformedBytesException("unknown codec");
    };
  }

  private static byte[] decompress(byte[] payload) {
    int length = payload.length - 1;
    long size = length == 0 ? -1 : Zstd.getFrameContentSize(payload, 1, length);
    if (size < 0 || size > MAX_CONTENT_BYTES) {
      throw new MalformedBytesException("compressed content has no valid size");
    }
    byte[] content = new byte[(int) size];
    try {
      if (Zstd.decompressByteArray(content, 0, content.length, payload, 1, length) == size) {
        return content;
      }
    } catch (ZstdException e) {
      throw new MalformedBytesException("compressed content is corrupt: " + e.getMessage());
    }
    throw new MalformedBytesException("compressed content is cut short");
  }
}
