package io.sharedcapture.change;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One row change, whole. A change of primary key is one update with the old and the new row. It is
 * immutable. Only the library makes one, and it may gain components; the test kit's {@code
 * TestChanges} makes them for tests.
 *
 * @param subscription the name of the subscription that delivered it
 * @param kind what happened
 * @param before the row as it was; null for an insert or a loaded row
 * @param after the row as it is; null for a delete
 * @param transaction the source transaction
 * @param version the change's position in the log. It grows for every key, across reloads too, so a
 *     target can ignore a change whose version it has passed
 * @param duringLoad whether the subscription was still loading. The target may then lack the row
 *     that an update or delete names, and may already have the one that is inserted
 */
public record Change(
    String subscription,
    ChangeKind kind,
    @Nullable Row before,
    @Nullable Row after,
    SourceTransaction transaction,
    long version,
    boolean duringLoad) {

  public Change {
    boolean hasBefore = kind == ChangeKind.UPDATE || kind == ChangeKind.DELETE;
    if (hasBefore != (before != null) || (kind != ChangeKind.DELETE) != (after != null)) {
      throw new IllegalArgumentException("The rows before and after do not fit a " + kind);
    }
  }

  /** Returns the row after the change, or for a delete the row before it. */
  public Row row() {
    return after != null ? after : Objects.requireNonNull(before);
  }

  /** Returns the key values of {@link #row}, in key order; none if the table has no key. */
  public List<Object> key() {
    return row().key();
  }

  /** Returns whether this update moved the row, so that a target must remove the old key. */
  public boolean keyChanged() {
    return before != null
        && after != null
        && !Arrays.deepEquals(before.key().toArray(), after.key().toArray());
  }

  /** Returns the columns and key as they were when the change was made. */
  public TableSchema schema() {
    return row().schema();
  }

  /** Returns the source table, as the server spells it. */
  public TableName table() {
    return schema().name();
  }

  /** Returns when the {@link #transaction} committed, by the source's clock. */
  public Instant commitTime() {
    return transaction.commitTime();
  }

  /**
   * Returns an id that is the same each time this change is delivered, and that no other change of
   * its capture has. Two subscriptions to one table get the same change under the same id.
   */
  public String id() {
    return version + "@" + commitTime().toEpochMilli();
  }

  /** Names the change without any of its values. */
  @Override
  public String toString() {
    return kind + " on " + table() + ", version " + version;
  }
}
