package io.sharedcapture.change;

import static io.sharedcapture.schema.ColumnType.BIGINT;
import static io.sharedcapture.schema.ColumnType.BINARY;
import static io.sharedcapture.schema.ColumnType.DATE;
import static io.sharedcapture.schema.ColumnType.DECIMAL;
import static io.sharedcapture.schema.ColumnType.ENUM;
import static io.sharedcapture.schema.ColumnType.INT;
import static io.sharedcapture.schema.ColumnType.SET;
import static io.sharedcapture.schema.ColumnType.TEXT;
import static io.sharedcapture.schema.ColumnType.TIME;
import static io.sharedcapture.schema.ColumnType.TIMESTAMP;
import static io.sharedcapture.schema.ColumnType.TINYINT;
import static io.sharedcapture.schema.ColumnType.VARCHAR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.RowImages;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RowAsRecordTest {
  private static final String ID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

  private enum State {
    NEW,
    IN_PROGRESS
  }

  private record Order(
      long id,
      short itemCount,
      BigDecimal total,
      boolean isPaid,
      State state,
      Set<State> seen,
      Instant createdAt,
      LocalTime opens,
      Optional<String> note,
      Integer parentID,
      UUID token,
      UUID addressLine2) {}

  private record Whole(int v) {}

  private record Small(byte v) {}

  private record Real(double v) {}

  private record Flag(Boolean v) {}

  private record Day(LocalDate v) {}

  private record Clock(LocalTime v) {}

  private record Label(State v) {}

  private record Token(UUID v) {}

  private record Named(int userId) {}

  @Test
  void componentsTakeTheColumnsOfTheirNamesWhateverTheOrderAndTheCase() {
    Map<Column, Object> values = new LinkedHashMap<>();
    values.put(column("unused", INT), 1);
    values.put(column("item_count", INT), 3);
    values.put(column("ID", BIGINT), 7L);
    values.put(Column.builder("total", DECIMAL).scale(2).build(), new BigDecimal("9.50"));
    values.put(column("is_paid", TINYINT), 1);
    values.put(
        Column.builder("state", ENUM).labels(List.of("new", "in progress")).build(), "in progress");
    values.put(
        Column.builder("seen", SET).labels(List.of("new", "in-progress")).build(),
        "new,in-progress");
    values.put(column("created_at", TIMESTAMP), Instant.ofEpochSecond(5));
    values.put(column("opens", TIME), Duration.ofHours(9));
    values.put(column("note", TEXT), null);
    values.put(column("parent_id", INT), null);
    values.put(
        Column.builder("token", BINARY).length(16).build(),
        HexFormat.of().parseHex(ID.replace("-", "")));
    values.put(column("address_line_2", VARCHAR), ID);

    assertThat(row(values).as(Order.class))
        .isEqualTo(
            new Order(
                7,
                (short) 3,
                new BigDecimal("9.50"),
                true,
                State.IN_PROGRESS,
                Set.of(State.values()),
                Instant.ofEpochSecond(5),
                LocalTime.of(9, 0),
                Optional.empty(),
                null,
                UUID.fromString(ID),
                UUID.fromString(ID)));
  }

  static Stream<Arguments> misfits() {
    Column decimal = Column.builder("v", DECIMAL).scale(1).build();
    return Stream.of(
        Arguments.of(Whole.class, column("v", INT), null, "is NULL"),
        Arguments.of(Whole.class, column("v", BIGINT), 77_777_777_777L, "out of range"),
        Arguments.of(Whole.class, decimal, new BigDecimal("777.5"), "has a fraction"),
        Arguments.of(Whole.class, column("v", VARCHAR), "777", "is VARCHAR"),
        Arguments.of(Small.class, column("v", INT), 777, "out of range"),
        Arguments.of(Real.class, decimal, new BigDecimal("777.1"), "is DECIMAL"),
        Arguments.of(Flag.class, column("v", INT), 777, "neither 0 nor 1"),
        Arguments.of(Day.class, column("v", DATE), InvalidDate.ZERO, "invalid date"),
        Arguments.of(Clock.class, column("v", TIME), Duration.ofHours(24), "no time of day"),
        Arguments.of(Label.class, column("v", VARCHAR), "777", "none of the enum's"),
        Arguments.of(Token.class, column("v", VARCHAR), "777-7-7-7-7", "no UUID"));
  }

  @ParameterizedTest(name = "{0}: {3}")
  @MethodSource("misfits")
  void aValueThatDoesNotFitIsAnErrorThatNamesBothSidesAndNotTheValue(
      Class<? extends Record> type, Column column, Object value, String why) {
    assertThatThrownBy(() -> row(Collections.singletonMap(column, value)).as(type))
        .isInstanceOf(CaptureException.class)
        .hasMessageContainingAll(type.getSimpleName() + ".v", "olumn v of shop.t", why)
        .hasMessageNotContaining("777");
  }

  @Test
  void eachSchemaIsMatchedAnewAndAMissingOrAmbiguousColumnIsAnError() {
    assertThat(row(Map.of(column("user_id", INT), 1)).as(Named.class)).isEqualTo(new Named(1));
    assertThat(row(Map.of(column("user_id", INT), 1, column("userid", INT), 2)).as(Named.class))
        .isEqualTo(new Named(2));
    assertThatThrownBy(() -> row(Map.of(column("id", INT), 1)).as(Named.class))
        .hasMessageContainingAll("shop.t has no column user_id", "Named.userId");
    assertThatThrownBy(
            () -> row(Map.of(column("user_id", INT), 1, column("_userid", INT), 2)).as(Named.class))
        .hasMessageContainingAll("Named.userId", "user_id", "_userid");
  }

  @Test
  void anUnknownTypeIsRefusedAndTheRecordsOwnCheckIsHeard() {
    record Odd(List<String> v) {}
    record Positive(int v) {
      Positive {
        Objects.checkIndex(v, 10);
      }
    }
    Row row = row(Map.of(column("v", INT), -1));

    assertThatThrownBy(() -> row.as(Odd.class))
        .hasMessageContainingAll("Odd.v", "List<java.lang.String>");
    assertThat(row(Map.of(column("v", INT), 1)).as(Positive.class)).isEqualTo(new Positive(1));
    assertThatThrownBy(() -> row.as(Positive.class)).isInstanceOf(IndexOutOfBoundsException.class);
  }

  private static Column column(String name, ColumnType type) {
    return Column.builder(name, type).build();
  }

  private static Row row(Map<Column, Object> values) {
    Map<String, Object> byName = new HashMap<>();
    values.forEach((column, value) -> byName.put(column.name(), value));
    return RowImages.of(
        TableSchema.of(TableName.parse("shop.t"), List.copyOf(values.keySet())), byName);
  }
}
