package io.sharedcapture.core.internal.cascade;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.schema.TableName;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A logged change of a parent's row, as far as it decides which keys it sets off. Columns are named
 * in lower case.
 *
 * @param changed the columns that keys refer to and an update changed: none if they are not known,
 *     and null for a delete
 * @param nulls the columns that were NULL before it, and so had nothing refer to them
 * @param doubt why the row's values cannot be read, or else empty
 */
public record Trigger(
    TableName table, @Nullable Set<String> changed, Set<String> nulls, String doubt) {

  public Trigger doubted(String why) {
    return new Trigger(table, changed, nulls, why);
  }

  /** Returns a change of which nothing is known but its kind. */
  public static Trigger unread(TableName table, ChangeKind kind, String doubt) {
    return new Trigger(table, kind == ChangeKind.DELETE ? null : Set.of(), Set.of(), doubt);
  }
}
