package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.row.Capacity;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column's type as a statement spells it, with MySQL's synonyms resolved. */
final class DataType {
  private static final int UNSTATED = -1;
  private static final int FLOAT_PRECISION_BITS = 24;
  private static final int MAX_VARYING_BYTES = 65_535;

  private final AlterSettings session;
  private final List<String> labels = new ArrayList<>();
  private ColumnType type;
  private int length = UNSTATED;
  private int scale = UNSTATED;
  private boolean unsigned;
  private boolean zerofill;
  private boolean binaryOrder;
  private @Nullable String charset;
  private @Nullable String geometryType;

  DataType(TokenCursor in, AlterSettings session) {
    this.session = session;
    type = readName(in);
    if (in.accept("(")) {
      readArguments(in);
      in.expect(")");
    }
    if (type == ColumnType.FLOAT && length != UNSTATED && scale == UNSTATED) {
      type = length > FLOAT_PRECISION_BITS ? ColumnType.DOUBLE : type;
      length = UNSTATED;
    }
    readModifiers(in);
  }

  /** Reads {@code (n)} if it comes next, or else returns -1. */
  static int optionalLength(TokenCursor in) {
    if (!in.accept("(")) {
      return UNSTATED;
    }
    int length = size(in);
    in.expect(")");
    return length;
  }

  /** Returns the column, unless the server would quietly make another type of it. */
  static Column requireAsDeclared(Column column) {
    if ("binary".equals(column.charset())) {
      throw new UnreadableException("it gives text the binary character set");
    }
    if ((long) column.length() * Capacity.unitBytes(column) > MAX_VARYING_BYTES) {
      throw new UnreadableException("the server may have chosen another type for a long column");
    }
    return column;
  }

  boolean isTimestamp() {
    return type == ColumnType.TIMESTAMP;
  }

  Column.Builder column(String name, @Nullable String statedCollation, String tableCollation) {
    Collation collation = type.hasCharset() ? collation(statedCollation, tableCollation) : null;
    Column.Builder column =
        Column.builder(name, sized(collation))
            .unsigned(unsigned && type != ColumnType.YEAR)
            .zerofill(zerofill && type != ColumnType.YEAR)
            .geometryType(geometryType);
    if (collation != null) {
      labels.forEach(label -> Repertoire.require(label, collation.charset()));
      column.collation(collation.name()).labels(labels);
    }
    if (type.isInteger()) {
      return column.displayWidth(Math.max(length, 0));
    }
    return switch (type) {
      case TIME, DATETIME, TIMESTAMP -> column.scale(Math.max(length, 0));
      default -> length == UNSTATED ? column : column.length(length).scale(Math.max(scale, 0));
    };
  }

  /** {@code TEXT(n)} and {@code BLOB(n)} mean the smallest type that holds so much. */
  private ColumnType sized(@Nullable Collation collation) {
    if (length <= 0 || (type != ColumnType.TEXT && type != ColumnType.BLOB)) {
      return type;
    }
    return collation == null
        ? Capacity.blobHolding(length)
        : Capacity.textHolding((long) length * collation.charset().maxBytesPerCharacter());
  }

  private Collation collation(@Nullable String stated, String tableCollation) {
    if (stated != null && binaryOrder) {
      throw UnreadableException.syntax();
    }
    Collation chosen =
        stated != null
            ? session.collation(stated)
            : charset != null ? session.defaultOf(charset) : session.collation(tableCollation);
    return binaryOrder ? session.collation(chosen.charset().sqlName() + "_bin") : chosen;
  }

  private ColumnType readName(TokenCursor in) {
    if (in.accept("NATIONAL") || in.at("NCHAR") || in.at("NVARCHAR")) {
      charset = "utf8mb3";
    }
    String word = in.next().word();
    return switch (word) {
      case "BOOL", "BOOLEAN" -> {
        length = 1;
        yield ColumnType.TINYINT;
      }
      case "INT1" -> ColumnType.TINYINT;
      case "INT2" -> ColumnType.SMALLINT;
      case "INT3", "MIDDLEINT" -> ColumnType.MEDIUMINT;
      case "INT4", "INTEGER" -> ColumnType.INT;
      case "INT8" -> ColumnType.BIGINT;
      case "DEC", "NUMERIC", "FIXED" -> ColumnType.DECIMAL;
      case "FLOAT4" -> ColumnType.FLOAT;
      case "REAL" -> session.mode().realAsFloat() ? ColumnType.FLOAT : ColumnType.DOUBLE;
      case "DOUBLE", "FLOAT8" -> {
        in.accept("PRECISION");
        yield ColumnType.DOUBLE;
      }
      case "CHAR", "CHARACTER", "NCHAR" ->
          in.acceptAny("VARYING", "VARCHAR") ? ColumnType.VARCHAR : ColumnType.CHAR;
      case "NVARCHAR", "VARCHARACTER" -> ColumnType.VARCHAR;
      case "LONG" -> {
        in.accept("VARCHAR");
        yield in.accept("VARBINARY") ? ColumnType.MEDIUMBLOB : ColumnType.MEDIUMTEXT;
      }
      case "POINT",
          "LINESTRING",
          "POLYGON",
          "MULTIPOINT",
          "MULTILINESTRING",
          "MULTIPOLYGON",
          "GEOMCOLLECTION",
          "GEOMETRYCOLLECTION" -> {
        geometryType = word;
        yield ColumnType.GEOMETRY;
      }
      default -> named(word);
    };
  }

  private static ColumnType named(String word) {
    for (ColumnType type : ColumnType.values()) {
      if (type.name().equals(word)) {
        return type;
      }
    }
    throw new UnreadableException("it uses a column type that is not understood");
  }

  private void readArguments(TokenCursor in) {
    if (type == ColumnType.ENUM || type == ColumnType.SET) {
      do {
        labels.add(Defaults.withoutPadding(Repertoire.asReceived(in.string(), session)));
      } while (in.accept(","));
      return;
    }
    length = size(in);
    if (in.accept(",")) {
      scale = size(in);
    }
  }

  private void readModifiers(TokenCursor in) {
    while (true) {
      if (in.accept("UNSIGNED")) {
        unsigned = true;
      } else if (in.accept("ZEROFILL")) {
        zerofill = true;
      } else if (in.accept("BINARY")) {
        binaryOrder = true;
      } else if (TableOptions.acceptCharset(in)) {
        charset = in.identifierOrString();
      } else if (!in.accept("SIGNED")) {
        return;
      }
    }
  }

  private static int size(TokenCursor in) {
    return (int) Math.min(in.integer(), Integer.MAX_VALUE);
  }
}
