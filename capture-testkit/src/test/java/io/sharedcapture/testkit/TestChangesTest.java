package io.sharedcapture.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.Batch;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TestChangesTest {
  private static final TableSchema ORDERS =
      TestChanges.table(
          "shop.orders",
          Column.builder("id", ColumnType.INT).build(),
          Column.builder("item", ColumnType.VARCHAR).length(5).build());
  private static final Map<String, ?> TEA = Map.of("id", 1, "item", "tea");

  private final TestChanges changes = new TestChanges();

  @Test
  void anUpdateKeepsTheColumnsThatItDoesNotSet() {
    List<Change> updates =
        changes
            .update(ORDERS, TEA, Map.of("ID", 2))
            .update(ORDERS, TEA, Collections.singletonMap("item", null))
            .batch()
            .changes();

    assertThat(updates).extracting(Change::keyChanged).containsExactly(true, false);
    assertThat(updates.get(0).before().toMap()).isEqualTo(TEA);
    assertThat(updates.get(0).after().toMap()).isEqualTo(Map.of("id", 2, "item", "tea"));
    assertThat(updates.get(1).after().isNull("item")).isTrue();
  }

  @Test
  void versionsGrowAcrossBatchesAndATransactionCanSpanThem() {
    Batch first = changes.insert(ORDERS, TEA).commit().delete(ORDERS, TEA).unfinishedBatch();
    Batch second = changes.insert(ORDERS, TEA).batch();
    Batch third = changes.delete(ORDERS, TEA).batch();

    assertThat(List.of(first, second, third))
        .extracting(Batch::endsTransaction)
        .containsExactly(false, true, true);
    List<Change> all =
        List.of(first, second, third).stream().flatMap(batch -> batch.changes().stream()).toList();
    assertThat(all).extracting(Change::version).containsExactly(1L, 2L, 3L, 4L);
    assertThat(all)
        .extracting(change -> change.transaction().id())
        .containsExactly("test:1", "test:2", "test:2", "test:3");
    assertThat(all).extracting(Change::subscription).containsOnly("orders");
  }

  @Test
  void loadedRowsAndMarkedChangesAreDuringTheLoad() {
    Batch batch =
        changes.load(ORDERS, TEA).delete(ORDERS, TEA).duringLoad(true).insert(ORDERS, TEA).batch();

    assertThat(batch.changes())
        .extracting(Change::kind)
        .containsExactly(ChangeKind.LOAD, ChangeKind.DELETE, ChangeKind.INSERT);
    assertThat(batch.changes()).extracting(Change::duringLoad).containsExactly(true, false, true);
  }

  @Test
  void whatNoSourceCouldSendIsRefused() {
    assertThatThrownBy(() -> changes.insert(ORDERS, Map.of("id", 1, "item", "coffee")))
        .isInstanceOf(CaptureException.class)
        .hasMessageContaining("Column item");
    assertThatThrownBy(() -> changes.insert(ORDERS, Map.of("item", "tea")))
        .hasMessageContaining("Column id");
    assertThatThrownBy(changes::batch).hasMessageContaining("never empty");
  }
}
