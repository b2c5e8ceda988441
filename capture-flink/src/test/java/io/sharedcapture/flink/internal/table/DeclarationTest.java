package io.sharedcapture.flink.internal.table;

import static io.sharedcapture.schema.ColumnType.BIGINT;
import static io.sharedcapture.schema.ColumnType.BINARY;
import static io.sharedcapture.schema.ColumnType.BIT;
import static io.sharedcapture.schema.ColumnType.DATE;
import static io.sharedcapture.schema.ColumnType.DATETIME;
import static io.sharedcapture.schema.ColumnType.DECIMAL;
import static io.sharedcapture.schema.ColumnType.DOUBLE;
import static io.sharedcapture.schema.ColumnType.ENUM;
import static io.sharedcapture.schema.ColumnType.FLOAT;
import static io.sharedcapture.schema.ColumnType.INT;
import static io.sharedcapture.schema.ColumnType.JSON;
import static io.sharedcapture.schema.ColumnType.MEDIUMINT;
import static io.sharedcapture.schema.ColumnType.SET;
import static io.sharedcapture.schema.ColumnType.TEXT;
import static io.sharedcapture.schema.ColumnType.TIME;
import static io.sharedcapture.schema.ColumnType.TIMESTAMP;
import static io.sharedcapture.schema.ColumnType.TINYINT;
import static io.sharedcapture.schema.ColumnType.VARCHAR;
import static io.sharedcapture.schema.ColumnType.VECTOR;
import static io.sharedcapture.schema.ColumnType.YEAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.RawText;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.RowImages;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DeclarationTest {
  private static final Column ID = Column.builder("id", INT).nullable(false).build();

  static Stream<Arguments> values() {
    return Stream.of(
        fits(column(TINYINT), -128, "TINYINT", (byte) -128, "DATE"),
        fits(column(TINYINT), 1, "BOOLEAN", true, "BYTES"),
        fits(column(TINYINT).unsigned(true), 255, "SMALLINT", (short) 255, "TINYINT"),
        fits(column(MEDIUMINT), 8388607, "FLOAT", 8388607f, "SMALLINT"),
        fits(column(INT).unsigned(true), 4294967295L, "BIGINT", 4294967295L, "INT"),
        fits(column(INT), 16777217, "DOUBLE", 16777217d, "FLOAT"),
        fits(
            column(BIGINT).unsigned(true),
            new BigInteger("18446744073709551615"),
            "DECIMAL(20, 0)",
            "18446744073709551615",
            "BIGINT"),
        fits(column(BIGINT), 1, "DECIMAL(21, 2)", "1.00", "DOUBLE"),
        fits(
            column(DECIMAL).length(5).scale(2),
            new BigDecimal("-999.99"),
            "DECIMAL(6, 3)",
            "-999.990",
            "DECIMAL(5, 3)"),
        fits(
            column(DECIMAL).length(5).scale(2),
            new BigDecimal("0.01"),
            "DECIMAL(5, 2)",
            "0.01",
            "DECIMAL(30, 1)"),
        fits(column(DECIMAL).length(9), 999999999, "INT", 999999999, "SMALLINT"),
        fits(
            column(DECIMAL).length(65).scale(1),
            new BigDecimal("1.5"),
            "STRING",
            "1.5",
            "DECIMAL(38, 1)"),
        fits(column(FLOAT), 0.5, "DOUBLE", 0.5, "DECIMAL(38, 9)"),
        fits(column(DOUBLE), 0.1, "DOUBLE", 0.1, "FLOAT"),
        fits(column(BIT).length(9), 257, "BINARY(2)", new byte[] {1, 1}, "BOOLEAN"),
        fits(column(YEAR), 2155, "SMALLINT", (short) 2155, "TINYINT"),
        fits(column(DATE), "1969-12-31", "DATE", -1, "TIMESTAMP(0)"),
        fits(column(DATE), "0000-00-00", "STRING", "0000-00-00", "INT"),
        fits(column(TIME).scale(3), "23:59:59.999", "TIME(3)", 86_399_999, "TIME(0)"),
        fits(column(TIME).scale(6), "-838:00:00.000001", "STRING", "-838:00:00.000001", "TIME(6)"),
        fits(
            column(DATETIME).scale(6),
            "1000-01-02 03:04:05.000006",
            "TIMESTAMP(6)",
            "1000-01-02T03:04:05.000006",
            "TIMESTAMP(3)"),
        fits(
            column(TIMESTAMP),
            "2001-02-03 04:05:06",
            "TIMESTAMP_LTZ(3)",
            "2001-02-03T04:05:06",
            "TIMESTAMP(3)"),
        fits(column(VARCHAR).length(2), "山🙂", "VARCHAR(2)", "山🙂", "VARCHAR(1)"),
        fits(column(TEXT), "a", "BYTES", new byte[] {'a'}, "VARCHAR(255)"),
        fits(column(BINARY).length(2), new byte[] {7}, "VARBINARY(2)", new byte[] {7, 0}, "STRING"),
        fits(column(ENUM).labels(List.of("a", "bcd")), "bcd", "VARCHAR(3)", "bcd", "VARCHAR(2)"),
        fits(column(SET).labels(List.of("a", "b")), "b,a", "STRING", "a,b", "ARRAY<INT>"),
        fits(
            column(SET).labels(List.of("a", "b")),
            "b",
            "ARRAY<STRING>",
            new GenericArrayData(new Object[] {StringData.fromString("b")}),
            "INT"),
        fits(column(JSON), "{\"a\": 1.10}", "STRING", "{\"a\": 1.10}", "VARCHAR(9999)"),
        fits(
            column(VECTOR).length(2),
            new float[] {1, 2},
            "ARRAY<FLOAT>",
            new GenericArrayData(new float[] {1, 2}),
            "STRING"));
  }

  @ParameterizedTest(name = "{2} holds {1}, and {4} is refused")
  @MethodSource("values")
  void aTypeEitherHoldsItsColumnExactlyOrIsRefusedForOneThatDoes(
      Column column, Object value, String type, Object expected, String unfit) {
    Object converted = convert(column, value, type);
    assertThat(expected instanceof String ? converted.toString() : converted).isEqualTo(expected);
    assertThat(convert(column, null, type)).isNull();
    assertThatThrownBy(() -> convert(column, value, unfit))
        .rootCause()
        .hasMessageContaining("Declare it as " + ColumnTypes.usual(column));
    assertThat(ColumnTypes.conversion(column, parse(ColumnTypes.usual(column)))).isNotNull();
  }

  @Test
  void aRareValueThatItsTypeCannotHoldFailsWithoutBeingShown() {
    assertThat(
            Stream.<Runnable>of(
                () -> convert(column(TINYINT).build(), 66, "BOOLEAN"),
                () -> convert(column(DATE).build(), "1966-02-31", "DATE"),
                () -> convert(column(DATETIME).build(), "1966-00-00 00:00:00", "TIMESTAMP(0)"),
                () -> convert(column(TIME).build(), "66:00:00", "TIME(0)"),
                () -> convert(column(TIME).build(), "-00:00:01", "TIME(0)"),
                () ->
                    convert(
                        column(TEXT).collation("ascii_bin").build(),
                        new RawText("ascii", new byte[] {-1}),
                        "STRING")))
        .allSatisfy(
            call ->
                assertThatThrownBy(call::run)
                    .isInstanceOf(SuppressRestartsException.class)
                    .cause()
                    .hasMessageContaining("VALUE_UNREPRESENTABLE")
                    .hasMessageNotContaining("66"));
  }

  @Test
  void aNullableColumnAMissingOneAnotherKeyAndASwappedNameAreRefused() {
    TableSchema schema = schema(column(INT).build());
    assertThatThrownBy(() -> declared("v INT NOT NULL").converterFor(schema))
        .rootCause()
        .hasMessageContaining("nullable");
    assertThatThrownBy(() -> declared("w INT").converterFor(schema))
        .rootCause()
        .hasMessageContaining("id, v");
    assertThatThrownBy(() -> declared("v INT", "v").converterFor(schema))
        .rootCause()
        .hasMessageContaining("which is [id]");
    assertThat(declared("ID INT NOT NULL", "ID").converterFor(schema)).isNotNull();
    var swapped = new TableEvent.Altered("s", schema, 1, schema, Map.of("id", "v", "v", "id"));
    assertThatThrownBy(() -> declared("v INT").check(swapped))
        .rootCause()
        .hasMessageContaining("was replaced");
  }

  private static Object convert(Column column, Object value, String type) {
    TableSchema schema = schema(column);
    Map<String, Object> values = new HashMap<>(Map.of("id", 1));
    values.put("v", value);
    RowData row =
        declared("v " + type)
            .converterFor(schema)
            .convert(RowKind.INSERT, RowImages.of(schema, values), schema.name(), Instant.EPOCH, 1);
    return ((GenericRowData) row).getField(0);
  }

  private static Declaration declared(String columns, String... key) {
    return new Declaration((RowType) parse("ROW<" + columns + ">"), List.of(key), List.of());
  }

  private static LogicalType parse(String type) {
    return LogicalTypeParser.parse(type, DeclarationTest.class.getClassLoader());
  }

  private static TableSchema schema(Column column) {
    return TableSchema.of(new TableName("shop", "t"), List.of(ID, column), "id");
  }

  private static Column.Builder column(ColumnType type) {
    return Column.builder("v", type);
  }

  private static Arguments fits(
      Column.Builder column, Object value, String type, Object expected, String unfit) {
    return Arguments.of(column.build(), value, type, expected, unfit);
  }
}
