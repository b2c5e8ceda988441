package io.sharedcapture.store.internal.frame;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdException;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes {@linkplain Payloads payloads} one after another, with one compressor and one buffer. */
public final class Packer implements AutoCloseable {
  private static final int LEVEL = 1;
  private static final int WORTH_COMPRESSING = 256;

  // What the level has for small content. For large rows of a table they are a tenth faster too.
  private static final int HASH_LOG = 13;
  private static final int MIN_MATCH = 6;

  /** Beyond a commit's usual size. Such content is compressed only if that halves it. */
  private static final int HUGE = 12 << 20;

  private @Nullable ZstdCompressCtx compressor;
  private byte[] buffer = {};

  public byte[] pack(ByteWriter content) {
    int size = content.size();
    if (size > Payloads.MAX_CONTENT_BYTES) {
      throw new IllegalStateException("A frame of " + size + " bytes could not be read back");
    }
    byte[] packed = size < WORTH_COMPRESSING ? null : compress(content.array(), size);
    return packed != null && packed.length <= size
        ? packed
        : new ByteWriter(size + 1).u8(Payloads.PLAIN).raw(content.array(), 0, size).array();
  }

  @Override
  public void close() {
    if (compressor != null) {
      compressor.close();
    }
  }

  /** Huge content that stays huge is left plain, which spares writer and readers a copy of it. */
  private byte @Nullable [] compress(byte[] content, int size) {
    int room = size > HUGE ? size / 2 : (int) Zstd.compressBound(size);
    byte[] packed = room < buffer.length ? buffer : new byte[1 + room];
    buffer = size > HUGE ? buffer : packed;
    if (compressor == null) {
      compressor =
          new ZstdCompressCtx().setLevel(LEVEL).setHashLog(HASH_LOG).setMinMatch(MIN_MATCH);
    }
    packed[0] = Payloads.ZSTD;
    try {
      return Arrays.copyOf(
          packed, 1 + compressor.compressByteArray(packed, 1, room, content, 0, size));
    } catch (ZstdException noRoom) {
      return null;
    }
  }
}
