package io.sharedcapture.values.internal.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeCodec;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SourceTransaction;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChangeCodecTest {
  private static final SourceTransaction TRANSACTION =
      new SourceTransaction("uuid:7", Instant.parse("2025-02-03T04:05:06.789012Z"));
  private static final Row OTHER =
      RowImages.of(
          TableSchema.of(
              new TableName("a", "b"), List.of(Column.builder("id", ColumnType.INT).build()), "id"),
          Map.of("id", 5));
  private static final List<Change> CHANGES =
      List.of(
          new Change("één", ChangeKind.INSERT, null, SampleRows.row(), TRANSACTION, 1, false),
          new Change("other", ChangeKind.LOAD, null, OTHER, TRANSACTION, Long.MAX_VALUE, true),
          new Change(
              "s",
              ChangeKind.UPDATE,
              SampleRows.row(),
              SampleRows.with("id", 2),
              TRANSACTION,
              3,
              true),
          new Change(
              "s", ChangeKind.DELETE, SampleRows.with("name", null), null, TRANSACTION, 4, false));

  @Test
  void changesOfMixedTablesComeBackEqualInAnyOrder() {
    List<byte[]> encoded = CHANGES.stream().map(new ChangeCodec()::encode).toList();
    ChangeCodec codec = new ChangeCodec();
    for (int i : new int[] {3, 1, 0, 0, 1, 2}) {
      Change decoded = codec.decode(encoded.get(i));
      assertThat(decoded).isEqualTo(CHANGES.get(i));
      assertThat(decoded.schema()).isEqualTo(CHANGES.get(i).schema());
    }
  }

  @Test
  void bytesThatAreCutShortOrRunOnAreRefused() {
    ChangeCodec codec = new ChangeCodec();
    byte[] whole = codec.encode(CHANGES.get(2));
    for (int length = 0; length <= whole.length + 1; length += length == whole.length - 1 ? 2 : 1) {
      byte[] other = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> codec.decode(other)).hasMessageContaining("are not a change");
    }
  }
}
