package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Row;
import io.sharedcapture.error.Reason;
import io.sharedcapture.flink.internal.source.Refusals;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.ColumnSql;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Makes Flink's rows of those that were written under one schema. */
final class RowConverter {
  static final String DATABASE_NAME = "database_name";
  static final String TABLE_NAME = "table_name";
  static final String COMMIT_TIME = "commit_time";
  static final String VERSION = "version";

  private final int[] places;
  private final List<ColumnTypes.Conversion> conversions = new ArrayList<>();
  private final List<String> metadata;

  RowConverter(Declaration declared, TableSchema schema) {
    List<RowType.RowField> fields = declared.columns().getFields();
    metadata = declared.metadata();
    places = fields.stream().mapToInt(field -> schema.indexOf(field.getName())).toArray();
    for (RowType.RowField field : fields) {
      conversions.add(conversion(field, schema));
    }
  }

  RowData convert(RowKind kind, Row row, TableName table, Instant commitTime, long version) {
    GenericRowData data = new GenericRowData(kind, places.length + metadata.size());
    for (int i = 0; i < places.length; i++) {
      Object value = row.get(places[i]);
      if (value != null) {
        Object converted = conversions.get(i).apply(value, row);
        if (converted == null) {
          throw unfit(row.schema().columns().get(places[i]), table, version);
        }
        data.setField(i, converted);
      }
    }
    for (int i = 0; i < metadata.size(); i++) {
      data.setField(
          places.length + i,
          switch (metadata.get(i)) {
            case DATABASE_NAME -> StringData.fromString(table.database());
            case TABLE_NAME -> StringData.fromString(table.table());
            case COMMIT_TIME -> TimestampData.fromInstant(commitTime);
            default -> Long.valueOf(version);
          });
    }
    return data;
  }

  private static ColumnTypes.Conversion conversion(RowType.RowField field, TableSchema schema) {
    Column column =
        schema
            .findColumn(field.getName())
            .orElseThrow(
                () ->
                    Refusals.of(
                        Reason.TARGET_UNFIT,
                        "The declared column "
                            + field.getName()
                            + " is not among those of "
                            + schema.name()
                            + " that the job has: "
                            + String.join(", ", schema.columnNames())
                            + ".",
                        "Declare only those. If the column is newer than the job's state, start the job without state."));
    LogicalType type = field.getType();
    ColumnTypes.Conversion conversion = ColumnTypes.conversion(column, type);
    if (conversion == null || (column.nullable() && !type.isNullable())) {
      throw Refusals.of(
          Reason.TARGET_UNFIT,
          "Column "
              + column.name()
              + " of "
              + schema.name()
              + " is "
              + (column.nullable() ? "a nullable " : "")
              + ColumnSql.type(column)
              + ", which the declared "
              + type.asSummaryString()
              + " cannot hold.",
          "Declare it as " + ColumnTypes.usual(column) + ".");
    }
    return conversion;
  }

  private static RuntimeException unfit(Column column, TableName table, long version) {
    return Refusals.of(
        Reason.VALUE_UNREPRESENTABLE,
        "Column "
            + column.name()
            + " of "
            + table
            + " has a value that its declared type cannot hold, at version "
            + version
            + ".",
        "Declare it as "
            + (column.type().hasCharset() || column.type() == ColumnType.JSON
                ? "BYTES"
                : column.type().isInteger() ? "SMALLINT" : "STRING")
            + ".");
  }
}
