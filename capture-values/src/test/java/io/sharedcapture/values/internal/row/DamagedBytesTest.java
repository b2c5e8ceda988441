package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.sql.SQLDataException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class DamagedBytesTest {
  private static final RowLayout LAYOUT = RowLayout.of(SampleRows.SCHEMA);

  @Test
  void everyTruncatedImageIsMalformed() {
    byte[] image = RowImages.bytes(SampleRows.row());

    assertThat(LAYOUT.end(image, 0, image.length)).isEqualTo(image.length);
    for (int i = 0; i < image.length; i++) {
      int limit = i;
      assertThatExceptionOfType(MalformedBytesException.class)
          .isThrownBy(() -> LAYOUT.end(image, 0, limit));
    }
  }

  @Test
  void anAlteredImageDecodesOrIsMalformed() {
    assertOnlyMalformed(
        RowImages.bytes(SampleRows.row()),
        bytes -> {
          Row row = LAYOUT.row(bytes, 0, bytes.length);
          assertThat(row.toMap()).hasSize(17);
          assertThat(row.key()).hasSize(2);
          StringBuilder sql = new StringBuilder();
          try {
            SqlLiterals.appendStored(sql, row, 14);
            assertThat(sql).isNotEmpty();
          } catch (SQLDataException unwritable) {
            assertThat(unwritable.getMessage()).contains("no statement can write");
          }
        });
  }

  @Test
  void aSchemaSurvivesItsStoredFormAndAnAlteredOneDecodesOrIsMalformed() {
    ByteWriter out = new ByteWriter();
    SchemaCodec.write(SampleRows.SCHEMA, out);

    assertThat(SchemaCodec.read(new ByteReader(out.toByteArray()))).isEqualTo(SampleRows.SCHEMA);
    assertOnlyMalformed(
        out.toByteArray(),
        bytes ->
            assertThat(RowLayout.of(SchemaCodec.read(new ByteReader(bytes))).maxImageBytes())
                .isPositive());
  }

  @Test
  void alteredBinaryJsonPrintsOrIsMalformed() {
    byte[] document =
        HexFormat.of()
            .parseHex(
                "00"
                    + "0100"
                    + "3a00"
                    + "0b000100"
                    + "020c00"
                    + "61"
                    + "0400"
                    + "2e00"
                    + "050700"
                    + "0b1000"
                    + "0f1800"
                    + "0f1e00"
                    + "000000000000f83f"
                    + "f6040302810a"
                    + "0a08"
                    + "0000000000449519"
                    + "000000000000");

    assertThat(new String(JsonDocument.text(document, 0, document.length), UTF_8))
        .isEqualTo("{\"a\": [7, 1.5, 1.10, \"2015-02-02\"]}");
    assertOnlyMalformed(
        document,
        bytes -> assertThat(JsonDocument.text(bytes, 0, bytes.length).length).isLessThan(1000));
  }

  @Test
  void jsonWhoseValuesShareTheirBytesCannotExplode() {
    byte[] nested = {0, 0, 4, 0};
    for (int depth = 0; depth < 60; depth++) {
      nested =
          new ByteWriter()
              .littleEndian(2, 2)
              .littleEndian(10 + nested.length, 2)
              .u8(2)
              .littleEndian(10, 2)
              .u8(2)
              .littleEndian(10, 2)
              .raw(nested)
              .toByteArray();
    }
    byte[] document = new ByteWriter().u8(2).raw(nested).toByteArray();

    assertThatExceptionOfType(MalformedBytesException.class)
        .isThrownBy(() -> JsonDocument.text(document, 0, document.length))
        .withMessageContaining("overlap");
  }

  @Test
  void aTemporalColumnInTheOldFormatIsAMismatch() {
    RowLayout layout =
        RowLayout.of(
            TableSchema.of(
                new TableName("a", "b"),
                List.of(Column.builder("at", ColumnType.DATETIME).build()),
                "at"));

    assertThat(layout.mismatch(new ByteReader(new byte[] {1, 18, 1, 0, 0}))).isEmpty();
    assertThat(layout.mismatch(new ByteReader(new byte[] {1, 12, 0, 0})).orElseThrow())
        .contains("before MySQL 5.6");
  }

  private static void assertOnlyMalformed(byte[] sound, Consumer<byte[]> decode) {
    Random random = new Random(sound.length);
    int malformed = 0;
    for (int i = 0; i < 20_000; i++) {
      try {
        decode.accept(SampleRows.damage(sound, random));
      } catch (MalformedBytesException e) {
        malformed++;
      }
    }
    assertThat(malformed).isBetween(2_000, 19_900);
  }
}
