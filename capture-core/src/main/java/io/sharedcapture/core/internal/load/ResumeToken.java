package io.sharedcapture.core.internal.load;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.ColumnSql;
import io.sharedcapture.values.internal.row.RowImages;
import io.sharedcapture.values.internal.row.RowLayout;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/**
 * How far a load has come.
 *
 * @param bound the table's last key when the load began; later rows arrive as changes
 * @param done the key up to which every row was read, or null before the first
 * @param part the next range holds the rows that first differ from {@code done} in this part of the
 *     key; those that differ only later were read too. It is -1 at the end.
 */
record ResumeToken(Row bound, @Nullable Row done, int part) {
  private static final int VERSION = 1;

  /** Returns null if there is no token, or it was made under a key that has been altered since. */
  static @Nullable ResumeToken decode(byte[] token, RowLayout keys) {
    if (token.length == 0) {
      return null;
    }
    ByteReader in = new ByteReader(token);
    if (in.u8() != VERSION) {
      throw new MalformedBytesException("a load's resume token has an unknown version");
    }
    if (in.bigEndian(Long.BYTES) != fingerprint(keys)) {
      return null;
    }
    ResumeToken read =
        new ResumeToken(key(in.blob(), keys), in.bool() ? key(in.blob(), keys) : null, in.u8() - 1);
    if (read.part >= keys.schema().key().parts().size()) {
      throw new MalformedBytesException("a load's resume token names a part that the key lacks");
    }
    return read;
  }

  ResumeToken upTo(Row key) {
    return new ResumeToken(bound, key, key.schema().key().parts().size() - 1);
  }

  ResumeToken afterRange(int exhaustedPart) {
    return new ResumeToken(bound, done, exhaustedPart - 1);
  }

  boolean isFinished() {
    return part < 0;
  }

  byte[] encode(RowLayout keys) {
    ByteWriter out = new ByteWriter().u8(VERSION).bigEndian(fingerprint(keys), Long.BYTES);
    out.blob(RowImages.bytes(bound)).bool(done != null);
    if (done != null) {
      out.blob(RowImages.bytes(done));
    }
    return out.u8(part + 1).toByteArray();
  }

  private static Row key(byte[] image, RowLayout keys) {
    return keys.row(image, 0, image.length);
  }

  /** Covers all that decides the order of keys and the form of their images. */
  private static long fingerprint(RowLayout keys) {
    ByteWriter out = new ByteWriter();
    for (Column column : keys.schema().columns()) {
      out.text(column.name()).text(ColumnSql.type(column)).text(String.valueOf(column.collation()));
    }
    for (Index.Part part : keys.schema().key().parts()) {
      out.text(part.column()).varint(part.prefixLength()).bool(part.descending());
    }
    try {
      return ByteBuffer.wrap(MessageDigest.getInstance("SHA-256").digest(out.toByteArray()))
          .getLong();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java runtime has SHA-256", e);
    }
  }
}
