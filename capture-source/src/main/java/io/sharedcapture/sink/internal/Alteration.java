package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;

/**
 * The way from one source definition to the next. What the source has not changed is left alone,
 * and so are the target's own columns and indexes.
 *
 * @param origins the old name of each column that stays, by its new name
 * @param proof letters, digits and spaces that no other alteration has, for a server whose DDL
 *     commits before the cursor does
 * @param exact whether old rows must come out as the source's did, or a load overwrites them all
 * @param zone the one in which values are converted between TIMESTAMP and DATETIME
 */
public record Alteration(
    TableSchema before,
    TableSchema after,
    Map<String, String> origins,
    String proof,
    boolean exact,
    ZoneOffset zone) {

  /** Returns an alteration that no event describes, in which columns are matched by name. */
  public static Alteration byName(
      TableSchema before, TableSchema after, Map<String, String> origins, String proof) {
    return new Alteration(before, after, origins, proof, false, ZoneOffset.UTC);
  }

  /** Returns whether a column's values move between a time zone and UTC. */
  public boolean shifts(String column) {
    Optional<Column> old = Optional.ofNullable(origins.get(column)).flatMap(before::findColumn);
    return !zone.equals(ZoneOffset.UTC)
        && old.isPresent()
        && (old.get().type() == ColumnType.TIMESTAMP)
            != (after.column(column).type() == ColumnType.TIMESTAMP);
  }

  /** Returns what a column is called afterwards, unless it is dropped. */
  public Optional<String> newName(String oldName) {
    return origins.entrySet().stream()
        .filter(origin -> origin.getValue().equalsIgnoreCase(oldName))
        .map(Map.Entry::getKey)
        .findFirst();
  }
}
