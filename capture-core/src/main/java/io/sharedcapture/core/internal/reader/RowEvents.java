package io.sharedcapture.core.internal.reader;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.internal.binlog.Event;
import io.sharedcapture.core.internal.binlog.EventType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.state.StoreTables;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.PartialUpdates;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Table maps and row events. Rows of other tables are passed over unread. Those of sealed tables
 * are only measured, once their table map has been checked against the sealed schema.
 */
final class RowEvents {
  private static final int TABLE_ID_BYTES = 6;
  private static final int STATEMENT_END = 1;
  private static final int NO_FOREIGN_KEY_CHECKS = 2;
  private static final int CASCADES_ARE_LOGGED = 16;
  private static final int REMEMBERED_MAPS = 1 << 12;

  private static final String TOO_LARGE =
      "A row is larger than " + (RowLayout.MAX_ROW_BYTES >> 20) + " MiB.";

  /** What a table map means. The same bytes mean the same until the sealed tables change. */
  private record Mapped(
      long id,
      byte[] event,
      long version,
      TableName name,
      @Nullable SealedTable table,
      @Nullable String mismatch,
      boolean isStore) {}

  private final Streams streams;
  private final OpenTransaction transaction;
  private final Parents parents;

  private final @Nullable Mapped[] remembered = new Mapped[REMEMBERED_MAPS];
  private final List<Mapped> statement = new ArrayList<>();

  /** How many of the present event's changes are left out. */
  private long leftOut;

  private boolean allLeftOut;
  private boolean storeWritten;
  private boolean othersWritten;

  RowEvents(Streams streams, OpenTransaction transaction, Parents parents) {
    this.streams = streams;
    this.transaction = transaction;
    this.parents = parents;
  }

  boolean wroteOnlyAStore() {
    return storeWritten && !othersWritten;
  }

  void endTransaction() {
    statement.clear();

    storeWritten = false;
    othersWritten = false;
  }

  void map(Event event) {
    long id = event.reader().littleEndian(TABLE_ID_BYTES);
    int slot = (int) (id % REMEMBERED_MAPS);
    Mapped mapped = remembered[slot];
    if (mapped == null
        || mapped.version() != streams.version()
        || !Arrays.equals(
            mapped.event(), 0, mapped.event().length, event.body(), 0, event.length())) {
      mapped = resolve(id, event);
      remembered[slot] = mapped;
    }
    statement.add(mapped);
  }

  boolean isWanted(Event event) {
    Mapped mapped = mapped(event.reader());
    return mapped.table() != null || parents.includes(mapped.name());
  }

  /** Takes a row event, without its first {@code without} changes. */
  void rows(Event event, boolean inXa, long without) {
    leftOut = without;
    allLeftOut = false;
    ByteReader in = event.reader();
    Mapped mapped = mapped(in);
    long flags = in.littleEndian(2);
    if ((flags & STATEMENT_END) != 0) {
      statement.clear();
    }
    storeWritten |= mapped.isStore();
    othersWritten |= !mapped.isStore();

    SealedTable table = mapped.table();
    if (table != null && !transaction.getsGap(table)) {
      String obstacle = mapped.mismatch() != null ? mapped.mismatch() : take(table, event, in);
      if (mapped.mismatch() != null) {
        streams.migrations.doubt(table);
      }
      if (obstacle != null) {
        transaction.markGap(table, obstacle);
      }
    }
    if (inXa && !allLeftOut) {
      transaction.touch(mapped.name());
    }
    if ((flags & (NO_FOREIGN_KEY_CHECKS | CASCADES_ARE_LOGGED)) == 0
        && kind(event) != ChangeKind.INSERT
        && !mapped.isStore()
        && parents.includes(mapped.name())) {
      parents.rows(mapped.name(), mapped.event(), event, kind(event));
    }
  }

  /** Returns a row event's images, or null if they are not all there with all their columns. */
  static @Nullable ByteReader wholeImages(Event event, RowLayout layout) {
    ByteReader in = event.reader();
    in.skip(TABLE_ID_BYTES + 2);
    try {
      if (!event.whole() || !hasEveryColumn(event, in)) {
        return null;
      }
      return event.type() == EventType.PARTIAL_UPDATE_ROWS
          ? new ByteReader(PartialUpdates.expand(layout, in))
          : in;
    } catch (MalformedBytesException e) {
      return null;
    }
  }

  /** Returns a table map from its count of columns on. */
  static ByteReader columnsOf(byte[] tableMap) {
    ByteReader in = new ByteReader(tableMap);
    in.skip(TABLE_ID_BYTES + 2);
    name(in);
    name(in);
    return in;
  }

  /** Takes a sealed table's rows, or returns what keeps them from being taken. */
  private @Nullable String take(SealedTable table, Event event, ByteReader in) {
    if (!event.whole()) {
      return Event.sizeIsBoundByHeap()
          ? "A change is too large for " + Heap.name() + ". " + Heap.REMEDY
          : TOO_LARGE;
    } else if (!hasEveryColumn(event, in)) {
      return "A change was logged without some of its columns, under a binlog_row_image other than FULL.";
    }
    if (event.type() != EventType.PARTIAL_UPDATE_ROWS) {
      return takeImages(table, kind(event), in, event.owned());
    }
    byte[] whole;
    try {
      whole = PartialUpdates.expand(table.layout(), in);
    } catch (MalformedBytesException e) {
      return "An update that was logged as a JSON difference cannot be read: "
          + e.getMessage()
          + ".";
    }
    return takeImages(table, ChangeKind.UPDATE, new ByteReader(whole), true);
  }

  private @Nullable String takeImages(
      SealedTable table, ChangeKind kind, ByteReader in, boolean owned) {
    RowLayout layout = table.layout();
    int images = 0;
    try {
      for (int at = in.offset(); at < in.limit(); images++) {
        int end = layout.end(in.array(), at, in.limit());
        if (end - at > RowLayout.MAX_ROW_BYTES) {
          return TOO_LARGE;
        }
        at = end;
      }
    } catch (MalformedBytesException e) {
      images = -1;
    }
    int perChange = kind == ChangeKind.UPDATE ? 2 : 1;
    if (images < 0 || images % perChange != 0) {
      return "A row does not fit the sealed schema.";
    }
    for (long left = leftOut * perChange; left > 0 && images > 0; left--) {
      in.skip(layout.end(in.array(), in.offset(), in.limit()) - (long) in.offset());
      allLeftOut = --images == 0;
    }
    if (images > 0 && owned) {
      transaction.add(table, kind, images / perChange, in.array(), in.offset(), in.limit());
    } else if (images > 0) {
      byte[] copy = in.raw(in.remaining());
      transaction.add(table, kind, images / perChange, copy, 0, copy.length);
    }
    return null;
  }

  /** Reads up to the first row image. */
  private static boolean hasEveryColumn(Event event, ByteReader in) {
    if (event.type() >= EventType.WRITE_ROWS) {
      in.skip(in.littleEndian(2) - 2); // Extra data, whose length counts itself.
    }
    long columns = in.packedInteger();
    boolean all = true;
    for (int bitmaps = kind(event) == ChangeKind.UPDATE ? 2 : 1; bitmaps > 0; bitmaps--) {
      for (long left = columns; left > 0; left -= 8) {
        int wanted = (1 << Math.min(left, 8)) - 1;
        all &= (in.u8() & wanted) == wanted;
      }
    }
    return all;
  }

  private static ChangeKind kind(Event event) {
    return switch (event.type()) {
      case EventType.WRITE_ROWS, EventType.WRITE_ROWS_V1 -> ChangeKind.INSERT;
      case EventType.DELETE_ROWS, EventType.DELETE_ROWS_V1 -> ChangeKind.DELETE;
      default -> ChangeKind.UPDATE;
    };
  }

  private Mapped mapped(ByteReader rowEvent) {
    long id = rowEvent.littleEndian(TABLE_ID_BYTES);
    for (int i = statement.size() - 1; i >= 0; i--) {
      if (statement.get(i).id() == id) {
        return statement.get(i);
      }
    }
    throw new MalformedBytesException("a row event has no table map");
  }

  private Mapped resolve(long id, Event event) {
    ByteReader in = event.reader();
    in.skip(TABLE_ID_BYTES + 2);
    TableName name = new TableName(name(in), name(in));
    SealedTable table = streams.table(name);
    String mismatch =
        table == null
            ? null
            : !table.isKnown()
                ? "Its definition is not known."
                : table
                    .layout()
                    .mismatch(in)
                    .map(how -> "Its rows do not fit the sealed schema: " + how + ".")
                    .orElse(null);

    return new Mapped(
        id,
        Arrays.copyOf(event.body(), event.length()),
        streams.version(),
        name,
        table,
        mismatch,
        StoreTables.include(name));
  }

  private static String name(ByteReader in) {
    String name = in.text((int) in.packedInteger());
    in.skip(1); // A zero byte.
    return name;
  }
}
