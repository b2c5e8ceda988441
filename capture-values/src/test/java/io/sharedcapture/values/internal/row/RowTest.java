package io.sharedcapture.values.internal.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class RowTest {
  @Test
  void gettersReadTheirTypesByNameInAnyCase() {
    Row row = SampleRows.row();

    assertThat(row.getLong("ID")).isEqualTo(1);
    assertThat(row.getBoolean("small")).isTrue();
    assertThat(row.getInt("flags")).isEqualTo(0x0A05);
    assertThat(row.getBigDecimal("price")).isEqualTo("-12.50");
    assertThat(row.getDouble("ratio")).isEqualTo(0.1);
    assertThat(row.getLocalDate("day")).isEqualTo(LocalDate.of(2024, 2, 29));
    assertThat(row.getLocalDateTime("local"))
        .isEqualTo(LocalDateTime.parse("2024-02-29T01:02:03.400"));
    assertThat(row.getInstant("at")).isEqualTo(Instant.parse("2001-02-03T04:05:06Z"));
    assertThat(row.getDuration("took")).isEqualTo(Duration.parse("-PT101H2M3.5S"));
    assertThat(row.getString("name")).isEqualTo("山🙂a");
    assertThat(row.getBytes("wide")).containsExactly(0, 0, 4, 0x36);
    assertThat(row.getEnum("state").number()).isEqualTo(2);
    assertThat(row.getSet("tags").labels()).containsExactly("a", "c");
    assertThat(row.getGeometry("place").srid()).isEqualTo(4326);
    assertThat(row.getVector("vector")).containsExactly(1, -2);
    assertThat(row.key()).containsExactly(ByteBuffer.wrap(new byte[] {7, 0, 0}), BigInteger.ONE);
  }

  @Test
  void aValueWithNoExactFormIsRefusedAndStaysReachable() {
    Row zero = SampleRows.with("day", "0000-00-00");
    RawText raw = new RawText("gb18030", new byte[] {(byte) 0x85, 0x30, (byte) 0x81, 0x30});

    assertRefused(Reason.VALUE_UNREPRESENTABLE, () -> zero.getLocalDate("day"));
    assertRefused(
        Reason.VALUE_UNREPRESENTABLE, () -> SampleRows.with("name", raw).getString("name"));
    assertRefused(
        Reason.VALUE_UNREPRESENTABLE,
        () -> SampleRows.with("id", BigInteger.ONE.shiftLeft(63)).getLong("id"));
    assertRefused(Reason.VALUE_UNREPRESENTABLE, () -> SampleRows.with("id", 1L << 31).getInt("id"));
    assertRefused(Reason.VALUE_UNREPRESENTABLE, () -> zero.getLong("price"));
    assertThat(zero.isNull("day")).isFalse();
    assertThat(zero.get("day")).isEqualTo(InvalidDate.ZERO);
    assertThat(zero.getString("day")).isEqualTo("0000-00-00");
    assertThat(SampleRows.with("name", raw).get("name")).isEqualTo(raw);
  }

  @Test
  void aWrongGetterFailsEvenOnNull() {
    Row row = SampleRows.with("ratio", null);

    assertThat(row.getDouble("ratio")).isNull();
    assertRefused(Reason.INVALID_ARGUMENT, () -> row.getLong("ratio"));
    assertRefused(Reason.INVALID_ARGUMENT, () -> row.getString("code"));
    assertRefused(Reason.INVALID_ARGUMENT, () -> row.get("missing"));
    assertRefused(Reason.INVALID_ARGUMENT, () -> row.get(17));
  }

  @Test
  void aRowCannotBeBuiltOfValuesThatItsColumnsWouldAlter() {
    assertRefused(Reason.INVALID_ARGUMENT, () -> SampleRows.with("id", null));
    assertRefused(Reason.INVALID_ARGUMENT, () -> SampleRows.with("id", -1));
    assertRefused(Reason.INVALID_ARGUMENT, () -> SampleRows.with("small", 128));
    assertRefused(Reason.INVALID_ARGUMENT, () -> SampleRows.with("price", new BigDecimal("0.001")));
    assertRefused(Reason.INVALID_ARGUMENT, () -> SampleRows.with("took", Duration.ofMillis(10)));
    assertRefused(
        Reason.INVALID_ARGUMENT,
        () -> SampleRows.with("at", Instant.parse("1960-01-01T00:00:00Z")));
    assertRefused(Reason.INVALID_ARGUMENT, () -> SampleRows.with("state", "old"));
    assertRefused(Reason.INVALID_ARGUMENT, () -> SampleRows.with("wide", "12345"));
    assertRefused(Reason.INVALID_ARGUMENT, () -> SampleRows.with("day", 5));
  }

  @Test
  void rowsAreEqualByValueAndPrintNoValues() {
    assertThat(SampleRows.with("wide", "ж  "))
        .isEqualTo(SampleRows.row())
        .hasSameHashCodeAs(SampleRows.row());
    assertThat(SampleRows.row())
        .isNotEqualTo(SampleRows.with("name", "山🙂A"))
        .isNotEqualTo(SampleRows.with("name", null));
    assertThat(SampleRows.row().toString()).contains("shop.sample").doesNotContain("山");
  }

  @Test
  void aProjectionKeepsTheChosenValuesAndTheKey() {
    RowLayout whole = RowLayout.of(SampleRows.SCHEMA);
    TableSchema chosen = Schemas.select(SampleRows.SCHEMA, List.of("vector", "name", "took"));
    byte[] image = RowImages.bytes(SampleRows.with("name", null));
    ByteWriter out = new ByteWriter().u8(0xFF);

    whole.onto(chosen).copy(image, 0, image.length, out);

    RowLayout part = RowLayout.of(chosen);
    Row row = part.row(out.array(), 1, out.size());
    assertThat(row.toMap().values())
        .containsExactly(
            BigInteger.ONE,
            new byte[] {7, 0, 0},
            Duration.parse("-PT101H2M3.5S"),
            null,
            new float[] {1, -2});
    assertThat(part.key(out.array(), 1, out.size())).isEqualTo(whole.key(image, 0, image.length));
    byte[] other = RowImages.bytes(SampleRows.with("id", 2));
    assertThat(whole.key(other, 0, other.length)).isNotEqualTo(whole.key(image, 0, image.length));
  }

  private static void assertRefused(Reason reason, ThrowingCallable call) {
    assertThatExceptionOfType(CaptureException.class)
        .isThrownBy(call)
        .matches(e -> e.reason() == reason);
  }
}
