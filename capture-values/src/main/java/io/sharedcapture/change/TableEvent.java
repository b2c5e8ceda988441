package io.sharedcapture.change;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened to a subscription's table as a whole, in order with its changes. Events
 * are immutable.
 *
 * <p>A test may call their constructors, which will stay. They may gain components all the same, so
 * read them with accessors rather than record patterns.
 */
public sealed interface TableEvent {
  /** Returns the name of the subscription that delivered the event. */
  String subscription();

  /** Returns the chosen columns and the key, as they are from this event on. */
  TableSchema schema();

  /** Returns the event's position in the log, on the same scale as {@link Change#version}. */
  long version();

  /** A changes-only subscription begins here. No existing rows follow. */
  record Started(String subscription, TableSchema schema, long version) implements TableEvent {}

  /**
   * A load begins. Until {@link LoadEnded}, loaded rows and live changes arrive mixed, and both are
   * upserts. At a reload the schema can differ in any way from the one before.
   *
   * <p>The target may hold rows from an earlier load, even one of a subscription that was dropped.
   * So remove, at the end of every load, those that nothing has written since its beginning.
   *
   * @param reload whether the sink may hold rows whose deletion it will never be given. That is not
   *     so at its first load, nor at one that only fills in new columns
   * @param origins as in {@link Altered} if a change of the definition brought the load, else empty
   */
  record LoadBegan(
      String subscription,
      TableSchema schema,
      long version,
      boolean reload,
      Map<String, String> origins)
      implements TableEvent {
    /** Makes the event of a load that no change of the definition brought. */
    public LoadBegan(String subscription, TableSchema schema, long version, boolean reload) {
      this(subscription, schema, version, reload, Map.of());
    }

    /** Makes the event of a first load. */
    public LoadBegan(String subscription, TableSchema schema, long version) {
      this(subscription, schema, version, false);
    }
  }

  /** The load is complete. A row that nothing has written since it began is not in the source. */
  record LoadEnded(String subscription, TableSchema schema, long version) implements TableEvent {}

  /**
   * The table has a new definition. Unless a {@link Stale} came just before, a target can repeat
   * that: old rows keep their values, and each new column has its default in them, or the value of
   * its expression if it is virtual.
   *
   * @param origins for each column that was there before, its new name mapped to its old name
   * @param zone the one in which values were converted between TIMESTAMP and DATETIME, if any were
   */
  record Altered(
      String subscription,
      TableSchema schema,
      long version,
      TableSchema before,
      Map<String, String> origins,
      ZoneOffset zone)
      implements TableEvent {

    public Altered {
      origins = Map.copyOf(origins);
    }

    /** Makes an event whose zone is UTC. */
    public Altered(
        String subscription,
        TableSchema schema,
        long version,
        TableSchema before,
        Map<String, String> origins) {
      this(subscription, schema, version, before, origins, ZoneOffset.UTC);
    }

    /**
     * Returns whether code that reads columns by name sees what it saw before: the key is the same,
     * and each old column has its name, gives the same Java values, and allows no NULL that it did
     * not.
     */
    public boolean isAdditive() {
      return before.key().columnNames().equals(schema.key().columnNames())
          && before.columns().stream()
              .allMatch(
                  old ->
                      old.name().equals(origins.get(old.name()))
                          && JavaValues.areAlike(old, schema.column(old.name())));
    }
  }

  /**
   * Existing rows have changed, come or gone without a change for each, as when a partition is
   * dropped. Changes go on.
   *
   * <p>The next event is {@link LoadBegan} if a load follows, and otherwise {@link Altered} if the
   * definition has changed too.
   *
   * @param cause a sentence for people
   * @param onlyNewColumns whether the old rows have only gained values in new columns
   * @param loadFollows whether a load is about to mend the rows. A subscription for changes only
   *     never gets one unasked
   */
  record Stale(
      String subscription,
      TableSchema schema,
      long version,
      String cause,
      boolean onlyNewColumns,
      boolean loadFollows)
      implements TableEvent {}

  /** Every row was removed. */
  record Truncated(String subscription, TableSchema schema, long version) implements TableEvent {}

  /** The table was dropped or renamed away. If one gets its name again, {@link Stale} follows. */
  record Dropped(String subscription, TableSchema schema, long version) implements TableEvent {}

  /**
   * A foreign key's {@code CASCADE} or {@code SET NULL} can have changed rows that the source does
   * not log, as on MySQL 8. Unlike other events it lies inside a source transaction, after the
   * parent's own changes, and a sink gets it in {@code onCascade}.
   *
   * @param transaction the source transaction
   * @param duringLoad whether the subscription was loading, so that the target may lack rows
   * @param parent the table whose logged delete or update set it off
   * @param firstSteps what the keys that refer to the parent did, in order. They are on this table,
   *     or on a link: a table between the parent and this one
   * @param onward the keys by which the changes of those steps can have gone on, toward this table
   * @param doubt why it cannot be told which rows changed. There are then no steps and no keys
   */
  record Cascaded(
      String subscription,
      TableSchema schema,
      long version,
      SourceTransaction transaction,
      boolean duringLoad,
      TableName parent,
      List<Match> firstSteps,
      List<ForeignKey> onward,
      Optional<String> doubt)
      implements TableEvent {

    /**
     * The rows of a key's table that referred to one row of its parent. There may have been none.
     *
     * @param where the values that the key's columns had. Text is equal under its collation, so
     *     perhaps in another letter case
     * @param set the columns that changed, with their new values; null if the rows were deleted
     */
    public record Match(ForeignKey key, Row where, @Nullable Row set) {}

    public Cascaded {
      firstSteps = List.copyOf(firstSteps);
      onward = List.copyOf(onward);
    }

    /** Returns whether {@link #matches} can tell all that happened to this table. */
    public boolean isDirect() {
      return doubt.isEmpty() && onward.isEmpty();
    }

    /**
     * Returns what happened to this table's rows, in order.
     *
     * @throws CaptureException with {@code UNLOGGED_CASCADE} unless it {@link #isDirect}
     */
    public List<Match> matches() {
      if (!isDirect()) {
        throw new CaptureException(
            Reason.UNLOGGED_CASCADE,
            "A cascade from "
                + parent
                + " can have changed rows of "
                + schema.name()
                + " that it cannot name. "
                + doubt.orElse("It went through other rows, which the source does not log."),
            "Have the sink follow firstSteps() and onward() through its own data, or reload the subscription.");
      }
      return firstSteps;
    }
  }
}
