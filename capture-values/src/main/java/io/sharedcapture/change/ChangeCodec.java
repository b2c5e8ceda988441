package io.sharedcapture.change;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.RowImages;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.SchemaCodec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.zip.DeflaterInputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns changes into bytes and back, for a queue or a framework's state. A change comes back equal,
 * with its schema, in this and every later version of the library. Each one's bytes stand alone.
 *
 * <p>A codec remembers the schemas that it has met, so keep one. It is not thread-safe.
 */
public final class ChangeCodec {
  private static final int FORMAT = 1;
  private static final int MOST_SCHEMAS = 4096;

  private final IdentityHashMap<TableSchema, byte[]> written = new IdentityHashMap<>();
  private final Map<ByteBuffer, RowLayout> read = new HashMap<>();
  private final ByteWriter out = new ByteWriter();
  private byte[] lastBytes = {};
  private @Nullable RowLayout lastLayout;

  /** Returns a change's bytes. They hold its rows' values. */
  public byte[] encode(Change change) {
    out.truncate(0);
    out.u8(FORMAT).text(change.subscription()).text(change.kind().name());
    out.text(change.transaction().id());
    Instant time = change.commitTime();
    out.signedVarint(time.getEpochSecond()).varint(time.getNano());
    out.varint(change.version()).bool(change.duringLoad()).blob(bytesOf(change.schema()));
    for (Row row : new @Nullable Row[] {change.before(), change.after()}) {
      if (row != null) {
        RowImages.append(row, out.varint(RowImages.size(row)));
      }
    }
    return out.toByteArray();
  }

  /**
   * Returns the change that {@link #encode} was given. Its rows read from the array, which must not
   * change afterwards.
   *
   * @throws CaptureException with {@code INVALID_ARGUMENT} if the bytes are not a change
   */
  public Change decode(byte[] bytes) {
    try {
      ByteReader in = new ByteReader(bytes);
      if (in.u8() != FORMAT) {
        throw new MalformedBytesException("they have an unknown format");
      }
      String subscription = in.text();
      ChangeKind kind = in.constant(ChangeKind.class);
      var transaction =
          new SourceTransaction(in.text(), Instant.ofEpochSecond(in.signedVarint(), in.varint()));
      long version = in.varint();
      boolean duringLoad = in.bool();
      RowLayout layout = layoutOf(in);
      Row before = kind == ChangeKind.UPDATE || kind == ChangeKind.DELETE ? row(in, layout) : null;
      Row after = kind == ChangeKind.DELETE ? null : row(in, layout);
      if (in.remaining() > 0) {
        throw new MalformedBytesException("some are left over");
      }
      return new Change(subscription, kind, before, after, transaction, version, duringLoad);
    } catch (MalformedBytesException | IOException | DateTimeException | ArithmeticException e) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The bytes are not a change: " + e.getMessage() + ".",
          "Keep what encode returns unchanged, and decode it with the same or a later version of the library.",
          e);
    }
  }

  /** A schema is several times the size of a row until it is compressed. */
  private byte[] bytesOf(TableSchema schema) {
    byte[] known = written.get(schema);
    if (known != null) {
      return known;
    }
    ByteWriter plain = new ByteWriter();
    SchemaCodec.write(schema, plain);
    try (var packed = new DeflaterInputStream(new ByteArrayInputStream(plain.toByteArray()))) {
      return remember(written, schema, packed.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RowLayout layoutOf(ByteReader in) throws IOException {
    int start = in.skip(in.count());
    if (lastLayout != null
        && Arrays.equals(lastBytes, 0, lastBytes.length, in.array(), start, in.offset())) {
      return lastLayout;
    }
    byte[] packed = Arrays.copyOfRange(in.array(), start, in.offset());
    RowLayout layout = read.get(ByteBuffer.wrap(packed));
    if (layout == null) {
      try (var plain = new InflaterInputStream(new ByteArrayInputStream(packed))) {
        layout = RowLayout.of(SchemaCodec.read(new ByteReader(plain.readAllBytes())));
      }
      remember(read, ByteBuffer.wrap(packed), layout);
    }
    lastBytes = packed;
    lastLayout = layout;
    return layout;
  }

  private static Row row(ByteReader in, RowLayout layout) {
    int start = in.skip(in.count());
    if (layout.end(in.array(), start, in.offset()) != in.offset()) {
      throw new MalformedBytesException("a row does not fit its schema");
    }
    return layout.row(in.array(), start, in.offset());
  }

  private static <K, V> V remember(Map<K, V> known, K key, V value) {
    if (known.size() >= MOST_SCHEMAS) {
      known.clear();
    }
    known.put(key, value);
    return value;
  }
}
