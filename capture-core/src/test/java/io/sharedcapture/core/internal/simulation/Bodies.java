package io.sharedcapture.core.internal.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.internal.binlog.Binlog;
import io.sharedcapture.core.internal.binlog.EventType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The events that the simulated source writes. Every column of its tables is an INT. */
final class Bodies {
  static final UUID SERVER = UUID.fromString("3e11fa47-71ca-11e1-9e33-c80aa9429562");

  private static final int INT = 3;
  private static final int STATEMENT_END = 1;

  private Bodies() {}

  static Binlog.Body gtid(long number) {
    ByteWriter out = new ByteWriter().u8(0).bigEndian(SERVER.getMostSignificantBits(), 8);
    out.bigEndian(SERVER.getLeastSignificantBits(), 8).littleEndian(number, 8).raw(new byte[17]);
    return new Binlog.Body(
        EventType.GTID, out.littleEndian(Binlog.SECONDS * 1_000_000 + number, 7));
  }

  static Binlog.Body query(String sql) {
    ByteWriter out =
        new ByteWriter().littleEndian(0, 8).u8(4).littleEndian(0, 2).littleEndian(16, 2);
    out.u8(1).littleEndian(1 << 21, 8); // A strict sql_mode.
    out.u8(4).littleEndian(255, 2).littleEndian(255, 2).littleEndian(255, 2); // The collations.
    return new Binlog.Body(EventType.QUERY, out.raw(("shop\0" + sql).getBytes(UTF_8)));
  }

  static Binlog.Body commit() {
    return new Binlog.Body(EventType.XID, new ByteWriter().littleEndian(1, 8));
  }

  static Binlog.Body incident() {
    return new Binlog.Body(EventType.INCIDENT, new ByteWriter().littleEndian(1, 2).u8(0));
  }

  static Binlog.Body xa(String verb, String xid) {
    return query("XA " + verb + " X'" + HexFormat.of().formatHex(xid.getBytes(UTF_8)) + "',X'',1");
  }

  static Binlog.Body xaPrepare(String xid, boolean onePhase) {
    ByteWriter out =
        new ByteWriter().bool(onePhase).littleEndian(1, 4).littleEndian(xid.length(), 4);
    return new Binlog.Body(EventType.XA_PREPARE, out.littleEndian(0, 4).raw(xid.getBytes(UTF_8)));
  }

  /** Returns one statement's table map and row event. The writes are all of one kind. */
  static List<Binlog.Body> statement(
      TableSchema table, List<Fact.Write> writes, boolean fullImage) {
    ChangeKind kind = writes.get(0).kind();
    int columns = table.columns().size();
    ByteWriter out = rowsOf(table.name(), columns);
    for (int bitmaps = kind == ChangeKind.UPDATE ? 2 : 1; bitmaps > 0; bitmaps--) {
      out.littleEndian(fullImage ? -1 : 1, (columns + 7) / 8);
    }
    for (Fact.Write write : writes) {
      for (Map<String, Integer> row : List.of(write.before(), write.after())) {
        if (!row.isEmpty()) {
          image(fullImage ? table : Schemas.select(table, List.of("id")), row, out);
        }
      }
    }
    int type =
        switch (kind) {
          case INSERT, LOAD -> EventType.WRITE_ROWS;
          case UPDATE -> EventType.UPDATE_ROWS;
          case DELETE -> EventType.DELETE_ROWS;
        };
    return List.of(tableMap(table.name(), columns), new Binlog.Body(type, out));
  }

  static void image(TableSchema table, Map<String, Integer> row, ByteWriter out) {
    List<String> names = table.columnNames();
    long nulls = 0;
    for (int i = 0; i < names.size(); i++) {
      nulls |= row.containsKey(names.get(i)) ? 0 : 1L << i;
    }
    out.littleEndian(nulls, (names.size() + 7) / 8);
    names.stream().filter(row::containsKey).forEach(name -> out.littleEndian(row.get(name), 4));
  }

  private static Binlog.Body tableMap(TableName name, int columns) {
    ByteWriter out = new ByteWriter().littleEndian(id(name), 6).littleEndian(0, 2);
    out.text(name.database()).u8(0).text(name.table()).u8(0).u8(columns);
    for (int i = 0; i < columns; i++) {
      out.u8(INT);
    }
    return new Binlog.Body(EventType.TABLE_MAP, out.u8(0).littleEndian(~1, (columns + 7) / 8));
  }

  private static ByteWriter rowsOf(TableName name, int columns) {
    return new ByteWriter()
        .littleEndian(id(name), 6)
        .littleEndian(STATEMENT_END, 2)
        .littleEndian(2, 2)
        .u8(columns);
  }

  private static int id(TableName name) {
    return name.table().hashCode() & 0xFFFF;
  }
}
