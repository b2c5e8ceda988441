package io.sharedcapture.flink.internal.table;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.SchemaCodec;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The schemas under which the kept rows were written, each under a hash of its definition. */
final class Layouts {
  private static final int MOST_INSTANCES = 4096;

  /** A pattern's tables share their schemas, so these have no name of their own. */
  private static final TableName KEPT = new TableName("state", "rows");

  private final IdentityHashMap<TableSchema, Long> ids = new IdentityHashMap<>();
  private final Map<Long, RowLayout> layouts = new HashMap<>();

  long idOf(TableSchema schema) {
    if (ids.size() > MOST_INSTANCES) {
      ids.clear();
    }
    return ids.computeIfAbsent(schema, this::add);
  }

  RowLayout find(long id) {
    return Objects.requireNonNull(layouts.get(id));
  }

  List<byte[]> snapshot() {
    return layouts.values().stream().map(layout -> bytesOf(layout.schema())).toList();
  }

  void restore(Iterable<byte[]> snapshot) {
    snapshot.forEach(bytes -> add(SchemaCodec.read(new ByteReader(bytes))));
  }

  /** Takes in a schema, and returns its hash. */
  long add(TableSchema schema) {
    var shared =
        new TableSchema(KEPT, schema.columns(), schema.key(), List.of(), schema.collation());
    long id = new ByteReader(Digest.of(bytesOf(shared)).bytes()).bigEndian(Long.BYTES);
    layouts.computeIfAbsent(id, same -> RowLayout.of(schema));
    return id;
  }

  private static byte[] bytesOf(TableSchema schema) {
    ByteWriter out = new ByteWriter();
    SchemaCodec.write(schema, out);
    return out.toByteArray();
  }
}
