package io.sharedcapture.examples.search;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.Batch;
import io.sharedcapture.testkit.TestChanges;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SearchIndexTest {
  private static final TableSchema PRODUCTS =
      TestChanges.table(
          "shop.products",
          Column.builder("code", ColumnType.VARCHAR).build(),
          Column.builder("title", ColumnType.VARCHAR).build());
  private static final Map<String, String> TEA = Map.of("code", "a/1", "title", "Green Tea");
  private static final Map<String, String> MUG = Map.of("code", "b/2", "title", "Mug");

  @TempDir Path folder;

  @Test
  void aProductIsFoundOnceUnderItsNewCodeEvenIfTheBatchComesTwice() throws IOException {
    SearchIndex index = new SearchIndex(folder);
    Batch batch =
        new TestChanges()
            .insert(PRODUCTS, TEA)
            .insert(PRODUCTS, MUG)
            .update(PRODUCTS, TEA, Map.of("code", "c/3"))
            .batch();

    index.write(batch);
    index.write(batch);

    assertThat(index.search("products", "tea"))
        .containsExactly(Map.of("code", "c/3", "title", "Green Tea"));
  }

  @Test
  void aReloadLeavesOnlyTheRowsThatItBrings() throws IOException {
    SearchIndex index = new SearchIndex(folder);
    TestChanges changes = new TestChanges();
    index.write(changes.insert(PRODUCTS, TEA).batch());

    index.onEvent(new TableEvent.LoadBegan("products", PRODUCTS, 2));
    index.write(changes.load(PRODUCTS, MUG).batch());

    assertThat(index.search("products", "")).containsExactly(MUG);
  }
}
