package io.sharedcapture.store.internal.frame;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;

/** A payload is a codec id and the content in that codec. */
public final class Payloads {

  static final int MAX_CONTENT_BYTES = 48 << 20;
  static final int PLAIN = 0;
  static final int ZSTD = 1;

  private Payloads() {}

  public static byte[] pack(ByteWriter content) {
    try (Packer packer = new Packer()) {
      return packer.pack(content);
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
