package io.sharedcapture.flink.internal.table;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the present key in Flink's state, with an index for each foreign key that has
 * cascaded.
 */
final class Shard {
  /** A value that more rows have is found by a scan, which then has as many to change. */
  private static final int MOST_LISTED = 64;

  private static final String[] TOO_MANY = {};

  /** Looks at a row, and returns whether it stays. */
  interface Visitor {
    boolean keeps(String key, KeptRow row);
  }

  private final Layouts layouts;
  private final MapState<String, byte[]> rows;
  private final ValueState<List<List<String>>> indexed;
  private final MapState<String, String[]> index;

  Shard(KeyedStateStore context, Layouts layouts) {
    this.layouts = layouts;
    rows =
        context.getMapState(
            new MapStateDescriptor<>(
                "rows", Types.STRING, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    indexed =
        context.getState(
            new ValueStateDescriptor<>("indexed", Types.LIST(Types.LIST(Types.STRING))));
    index =
        context.getMapState(
            new MapStateDescriptor<>("index", Types.STRING, Types.OBJECT_ARRAY(Types.STRING)));
  }

  boolean isEmpty() throws Exception {
    return rows.isEmpty();
  }

  @Nullable KeptRow get(String key) throws Exception {
    byte[] bytes = rows.get(key);
    return bytes == null ? null : KeptRow.read(bytes, layouts);
  }

  /** Replaces a key's row with the one in these bytes, and returns that. Null stands for none. */
  @Nullable KeptRow replace(String key, @Nullable KeptRow old, byte @Nullable [] bytes)
      throws Exception {
    if (bytes == null) {
      rows.remove(key);
    } else {
      rows.put(key, bytes);
    }
    KeptRow row = bytes == null ? null : KeptRow.read(bytes, layouts);
    for (List<String> columns : indexes()) {
      unlist(entryOf(old, columns), key);
      list(entryOf(row, columns), key);
    }
    return row;
  }

  void visit(Visitor visitor) throws Exception {
    List<List<String>> indexes = indexes();
    for (Iterator<Map.Entry<String, byte[]>> all = rows.iterator(); all.hasNext(); ) {
      Map.Entry<String, byte[]> entry = all.next();
      String key = entry.getKey();
      KeptRow row = KeptRow.read(entry.getValue(), layouts);
      if (!visitor.keeps(key, row)) {
        all.remove();
        for (List<String> columns : indexes) {
          unlist(entryOf(row, columns), key);
        }
      }
    }
  }

  void clear() {
    rows.clear();
    indexed.clear();
    index.clear();
  }

  /**
   * Returns the keys of the rows that have a value in some columns. The caller is to replace each.
   */
  List<String> takeReferring(List<String> columns, String value) throws Exception {
    if (!indexes().contains(columns)) {
      build(columns);
    }
    String entry = entry(columns, value);
    String[] listed = index.get(entry);
    if (listed == null) {
      return List.of();
    }
    List<String> keys = new ArrayList<>(List.of(listed));
    if (keys.isEmpty()) {
      visit((key, row) -> !entry.equals(entryOf(row, columns)) || keys.add(key));
    }
    index.remove(entry);
    return keys;
  }

  private void build(List<String> columns) throws Exception {
    for (Map.Entry<String, byte[]> entry : rows.entries()) {
      list(entryOf(KeptRow.read(entry.getValue(), layouts), columns), entry.getKey());
    }
    List<List<String>> all = new ArrayList<>(indexes());
    all.add(new ArrayList<>(columns));
    indexed.update(all);
  }

  private void list(@Nullable String entry, String key) throws Exception {
    if (entry == null) {
      return;
    }
    String[] listed = index.get(entry);
    if (listed == null) {
      index.put(entry, new String[] {key});
    } else if (listed.length >= MOST_LISTED) {
      index.put(entry, TOO_MANY);
    } else if (listed.length > 0) {
      index.put(entry, Stream.concat(Stream.of(listed), Stream.of(key)).toArray(String[]::new));
    }
  }

  private void unlist(@Nullable String entry, String key) throws Exception {
    String[] listed = entry == null ? null : index.get(entry);
    if (listed != null && listed.length > 0) {
      String[] others = Stream.of(listed).filter(each -> !each.equals(key)).toArray(String[]::new);
      if (others.length == 0) {
        index.remove(entry);
      } else {
        index.put(entry, others);
      }
    }
  }

  private List<List<String>> indexes() throws IOException {
    return Objects.requireNonNullElse(indexed.value(), List.of());
  }

  private static @Nullable String entryOf(@Nullable KeptRow row, List<String> columns) {
    String value = row == null ? null : KeyText.asReference(row.row(), columns);
    return value == null ? null : entry(columns, value);
  }

  private static String entry(List<String> columns, String value) {
    return String.join("\0", columns) + "\0\0" + value;
  }
}
