package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.bytes.ByteReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Compares a TABLE_MAP event with sealed columns, in all that the event tells and that bears on
 * values: types, sizes, signs and character sets, and under {@code binlog_row_metadata=FULL} names
 * and labels too. Each method returns the first difference, or null.
 */
final class TableMapCheck {
  private static final int SIGNEDNESS = 1;
  private static final int DEFAULT_CHARSET = 2;
  private static final int COLUMN_CHARSET = 3;
  private static final int COLUMN_NAME = 4;
  private static final int SET_LABELS = 5;
  private static final int ENUM_LABELS = 6;

  private TableMapCheck() {}

  static @Nullable String mismatch(List<Column> columns, ByteReader in) {
    long count = in.packedInteger();
    if (count != columns.size()) {
      return "the binlog has " + count + " columns where the sealed schema has " + columns.size();
    }
    ByteReader types = section(in, count);
    ByteReader metadata = section(in, in.packedInteger());
    for (Column column : columns) {
      int type = types.u8();
      if (type == FieldTypes.OLD_TIME
          || type == FieldTypes.OLD_DATETIME
          || type == FieldTypes.OLD_TIMESTAMP) {
        return "column "
            + column.name()
            + " is in the temporal format from before MySQL 5.6, which ALTER TABLE ... FORCE converts";
      }
      if (type != FieldTypes.of(column)) {
        return differs(column, "type");
      }
      if (!hasMetadata(column, metadata)) {
        return differs(column, "size");
      }
    }
    in.skip((count + 7) / 8);
    String difference = null;
    while (difference == null && in.remaining() > 0) {
      int kind = in.u8();
      ByteReader field = section(in, in.packedInteger());
      difference =
          switch (kind) {
            case SIGNEDNESS -> signs(columns, field);
            case DEFAULT_CHARSET, COLUMN_CHARSET -> charsets(columns, kind, field);
            case COLUMN_NAME -> names(columns, field);
            case SET_LABELS -> labels(only(columns, type -> type == ColumnType.SET), field);
            case ENUM_LABELS -> labels(only(columns, type -> type == ColumnType.ENUM), field);
            default -> null;
          };
    }
    return difference;
  }

  private static boolean hasMetadata(Column column, ByteReader in) {
    int width = Widths.width(column);
    long bytes = Widths.maxBytes(column);
    return switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, DATE -> true;
      case TIME, DATETIME, TIMESTAMP -> in.u8() == column.scale();
      case DECIMAL -> in.u8() == column.length() && in.u8() == column.scale();
      case BIT -> in.u8() + 8 * in.u8() == column.length();
      case VARCHAR, VARBINARY -> in.littleEndian(2) == bytes;
      // The two high bits of the length are folded into the type.
      case CHAR, BINARY ->
          in.u8() == (FieldTypes.STRING ^ (bytes & 0x300) >> 4) && in.u8() == (bytes & 0xFF);
      case ENUM -> in.u8() == FieldTypes.ENUM && in.u8() == width;
      case SET -> in.u8() == FieldTypes.SET && in.u8() == width;
      default -> in.u8() == Math.abs(width);
    };
  }

  /** Some server versions give YEAR a bit, always set, and some do not. */
  private static @Nullable String signs(List<Column> columns, ByteReader field) {
    byte[] bits = field.raw(field.remaining());
    String difference =
        signs(only(columns, type -> isNumber(type) || type == ColumnType.YEAR), bits);
    return difference == null || signs(only(columns, TableMapCheck::isNumber), bits) == null
        ? null
        : difference;
  }

  private static @Nullable String signs(List<Column> numbers, byte[] bits) {
    for (int i = 0; i < numbers.size(); i++) {
      Column column = numbers.get(i);
      boolean unsigned = i / 8 < bits.length && (bits[i / 8] & 0x80 >> (i % 8)) != 0;
      if (unsigned != (column.unsigned() || column.type() == ColumnType.YEAR)) {
        return differs(column, "sign");
      }
    }
    return null;
  }

  private static @Nullable String charsets(List<Column> columns, int kind, ByteReader field) {
    List<Column> strings =
        only(columns, type -> type.isText() || type.isBinary() || type == ColumnType.VECTOR);
    List<Long> collations = new ArrayList<>();
    if (kind == DEFAULT_CHARSET) {
      collations.addAll(Collections.nCopies(strings.size(), field.packedInteger()));
    }
    while (field.remaining() > 0) {
      long first = field.packedInteger();
      if (kind == COLUMN_CHARSET) {
        collations.add(first);
      } else if (first >= 0 && first < collations.size()) {
        collations.set((int) first, field.packedInteger());
      } else {
        return "the binlog has more string columns than the sealed schema";
      }
    }
    for (int i = 0; i < Math.min(strings.size(), collations.size()); i++) {
      MySqlCharset sealed = MySqlCharset.of(strings.get(i));
      if (MySqlCharset.ofCollationId(collations.get(i).intValue()).orElse(sealed) != sealed) {
        return differs(strings.get(i), "character set");
      }
    }
    return null;
  }

  private static @Nullable String names(List<Column> columns, ByteReader field) {
    for (Column column : columns) {
      ByteReader name = section(field, field.packedInteger());
      if (!name.text(name.remaining()).equalsIgnoreCase(column.name())) {
        return differs(column, "name");
      }
    }
    return null;
  }

  private static @Nullable String labels(List<Column> columns, ByteReader field) {
    for (Column column : columns) {
      if (field.packedInteger() != column.labels().size()) {
        return differs(column, "number of labels");
      }
      for (String label : column.labels()) {
        byte[] logged = field.raw(field.packedInteger());
        if (!label.equals(Labels.of(logged, MySqlCharset.of(column)))) {
          return differs(column, "label");
        }
      }
    }
    return null;
  }

  private static boolean isNumber(ColumnType type) {
    return type.isInteger()
        || type == ColumnType.DECIMAL
        || type == ColumnType.FLOAT
        || type == ColumnType.DOUBLE;
  }

  private static List<Column> only(List<Column> columns, Predicate<ColumnType> wanted) {
    return columns.stream().filter(column -> wanted.test(column.type())).toList();
  }

  private static ByteReader section(ByteReader in, long length) {
    int from = in.skip(length);
    return new ByteReader(in.array(), from, in.offset());
  }

  private static String differs(Column column, String what) {
    return "column "
        + column.name()
        + " has another "
        + what
        + " in the binlog than in the sealed schema";
  }
}
