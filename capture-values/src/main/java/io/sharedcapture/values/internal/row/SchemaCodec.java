package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of a sealed schema. Equal schemas have equal bytes. */
public final class SchemaCodec {
  private static final int VERSION = 1;
  private static final int INVISIBLE = 1;
  private static final int AUTO_INCREMENT = 2;

  private SchemaCodec() {}

  public static void write(TableSchema schema, ByteWriter out) {
    write(schema.name(), out.u8(VERSION));
    out.list(schema.columns(), column -> write(column, out));
    write(schema.key(), out);
    out.list(schema.otherIndexes(), index -> write(index, out));
    out.text(schema.collation());
  }

  public static TableSchema read(ByteReader in) {
    require(in.u8() == VERSION, "version");
    TableSchema schema =
        new TableSchema(
            readName(in),
            in.list(() -> readColumn(in)),
            readIndex(in),
            in.list(() -> readIndex(in)),
            in.text());
    require(!schema.columns().isEmpty(), "columns");
    List<String> key = schema.key().columnNames();
    require(
        key.isEmpty()
            ? schema.key().equals(Index.NO_KEY)
            : key.stream().allMatch(name -> schema.indexOf(name) >= 0),
        "key");
    return schema;
  }

  public static void write(ForeignKey key, ByteWriter out) {
    write(key.table(), out.text(key.name()));
    write(key.parent(), out.list(key.columns(), out::text));
    out.list(key.parentColumns(), out::text)
        .text(key.onDelete().name())
        .text(key.onUpdate().name());
  }

  public static ForeignKey readForeignKey(ByteReader in) {
    return new ForeignKey(
        in.text(),
        readName(in),
        in.list(() -> name(in)),
        readName(in),
        in.list(() -> name(in)),
        in.constant(ForeignKey.Action.class),
        in.constant(ForeignKey.Action.class));
  }

  public static void write(TableName name, ByteWriter out) {
    out.text(name.database()).text(name.table());
  }

  public static TableName readName(ByteReader in) {
    return new TableName(name(in), name(in));
  }

  private static void write(Column column, ByteWriter out) {
    out.text(column.name())
        .text(column.type().name())
        .varint(column.length())
        .varint(column.scale());
    out.bool(column.unsigned())
        .bool(column.zerofill())
        .varint(column.displayWidth())
        .bool(column.nullable());
    writeOptional(column.charset(), out);
    writeOptional(column.collation(), out);
    out.list(column.labels(), out::text);
    writeOptional(column.geometryType(), out);
    Long srid = column.srid();
    out.bool(srid != null);
    if (srid != null) {
      out.varint(srid);
    }
    ColumnDefault value = column.defaultValue();
    out.bool(value != null);
    if (value != null) {
      out.text(value.kind().name()).text(value.text());
    }
    Column.Generation generation = column.generation();
    out.bool(generation != null);
    if (generation != null) {
      out.text(generation.expression()).bool(generation.stored());
    }
    out.u8((column.invisible() ? INVISIBLE : 0) | (column.autoIncrement() ? AUTO_INCREMENT : 0));
  }

  private static Column readColumn(ByteReader in) {
    int flags;
    Column column =
        new Column(
            name(in),
            in.constant(ColumnType.class),
            number(in),
            number(in),
            in.bool(),
            in.bool(),
            number(in),
            in.bool(),
            readOptional(in),
            readOptional(in),
            in.list(in::text),
            readOptional(in),
            in.bool() ? Long.valueOf(in.varint()) : null,
            in.bool() ? new ColumnDefault(in.constant(ColumnDefault.Kind.class), in.text()) : null,
            in.bool() ? new Column.Generation(in.text(), in.bool()) : null,
            ((flags = in.u8()) & AUTO_INCREMENT) != 0,
            (flags & INVISIBLE) != 0);
    require(flags <= (INVISIBLE | AUTO_INCREMENT) && Widths.isPossible(column), "column");
    return column;
  }

  private static void write(Index index, ByteWriter out) {
    out.text(index.name()).bool(index.unique());
    out.list(
        index.parts(),
        part -> out.text(part.column()).varint(part.prefixLength()).bool(part.descending()));
  }

  private static Index readIndex(ByteReader in) {
    return new Index(
        in.text(), in.bool(), in.list(() -> new Index.Part(name(in), number(in), in.bool())));
  }

  private static void writeOptional(@Nullable String text, ByteWriter out) {
    out.bool(text != null);
    if (text != null) {
      out.text(text);
    }
  }

  private static @Nullable String readOptional(ByteReader in) {
    return in.bool() ? in.text() : null;
  }

  private static String name(ByteReader in) {
    String name = in.text();
    require(!name.isEmpty(), "name");
    // Many tables share their database and their columns' names.
    return name.intern();
  }

  private static int number(ByteReader in) {
    long number = in.varint();
    require(number >= 0 && number <= 0xFFFF, "length");
    return (int) number;
  }

  private static void require(boolean holds, String part) {
    if (!holds) {
      throw new MalformedBytesException("a schema has an impossible " + part);
    }
  }
}
