package io.sharedcapture.testkit;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SourceTransaction;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.Batch;
import io.sharedcapture.values.internal.row.RowImages;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Builds changes and batches for a sink's unit tests, with no database. Its rows are the library's
 * own, so their getters behave as in production.
 *
 * <pre>{@code
 * var orders = TestChanges.table("shop.orders",
 *     Column.builder("id", INT).build(), Column.builder("item", VARCHAR).build());
 * Map<String, ?> tea = Map.of("id", 1, "item", "tea");
 * sink.write(new TestChanges().insert(orders, tea).update(orders, tea, Map.of("id", 2)).batch());
 * }</pre>
 *
 * <p>A column that a map leaves out is NULL. A value is what {@link Row#get(String)} returns, or
 * any number for a number, or a string for a label, a date or a time. One that its column cannot
 * hold exactly is refused with {@code INVALID_ARGUMENT}. A change's subscription has its table's
 * name, without the database. Versions count from 1, and go on from batch to batch. Not
 * thread-safe.
 */
public final class TestChanges {
  private static final Instant FIRST_COMMIT = Instant.parse("2025-01-01T00:00:00Z");

  private final List<Change> changes = new ArrayList<>();
  private long version;
  private long transactions;
  private boolean loading;

  /** Returns a schema whose key is its first column. {@link TableSchema#of} makes any other. */
  public static TableSchema table(String name, Column key, Column... others) {
    List<Column> columns = new ArrayList<>(List.of(key.toBuilder().nullable(false).build()));
    columns.addAll(List.of(others));
    return TableSchema.of(TableName.parse(name), columns, key.name());
  }

  /** Adds an insert to the open source transaction. */
  public TestChanges insert(TableSchema table, Map<String, ? extends @Nullable Object> row) {
    return add(table, ChangeKind.INSERT, null, RowImages.of(table, row));
  }

  /** Adds an update that sets some columns, which may be those of the key, and keeps the rest. */
  public TestChanges update(
      TableSchema table,
      Map<String, ? extends @Nullable Object> before,
      Map<String, ? extends @Nullable Object> set) {
    Map<String, @Nullable Object> after = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    after.putAll(before);
    after.putAll(set);
    return add(table, ChangeKind.UPDATE, RowImages.of(table, before), RowImages.of(table, after));
  }

  /** Adds a delete, which carries the whole row as it was. */
  public TestChanges delete(TableSchema table, Map<String, ? extends @Nullable Object> row) {
    return add(table, ChangeKind.DELETE, RowImages.of(table, row), null);
  }

  /** Adds a row of an initial load. */
  public TestChanges load(TableSchema table, Map<String, ? extends @Nullable Object> row) {
    return add(table, ChangeKind.LOAD, null, RowImages.of(table, row));
  }

  /** Sets {@link Change#duringLoad} for the inserts, updates and deletes that follow. */
  public TestChanges duringLoad(boolean duringLoad) {
    loading = duringLoad;
    return this;
  }

  /** Ends the source transaction. The next one commits a second later. */
  public TestChanges commit() {
    transactions++;
    return this;
  }

  /** Ends the source transaction, and returns the changes since the last batch. */
  public Batch batch() {
    Batch batch = take(true);
    commit();
    return batch;
  }

  /** Returns the changes since the last batch. Their last transaction goes on in the next. */
  public Batch unfinishedBatch() {
    return take(false);
  }

  private Batch take(boolean endsTransaction) {
    if (changes.isEmpty()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT, "A batch is never empty.", "Add a change first.");
    }
    Batch batch = new Batch(List.copyOf(changes), endsTransaction);
    changes.clear();
    return batch;
  }

  private TestChanges add(
      TableSchema table, ChangeKind kind, @Nullable Row before, @Nullable Row after) {
    var transaction =
        new SourceTransaction("test:" + (transactions + 1), FIRST_COMMIT.plusSeconds(transactions));
    changes.add(
        new Change(
            table.name().table(),
            kind,
            before,
            after,
            transaction,
            ++version,
            loading || kind == ChangeKind.LOAD));
    return this;
  }
}
