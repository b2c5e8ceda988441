package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.TablePattern;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the caller has chosen.
 *
 * @param mapping null for the source's table name in the connection's database
 * @param tenantColumn null unless tables of one name are merged
 */
public record SinkSettings(
    @Nullable UnaryOperator<TableName> mapping,
    boolean follows,
    boolean initialized,
    @Nullable String tenantColumn,
    List<Filter> filters,
    List<Mask> masks) {
  public static final SinkSettings DEFAULTS =
      new SinkSettings(null, false, false, null, List.of(), List.of());

  /** Which rows of some tables are copied. */
  public record Filter(TablePattern tables, Predicate<Row> keeps) {}

  /** What is copied in place of a column's values. */
  public record Mask(
      TablePattern tables, String column, Function<Object, @Nullable Object> value) {}

  public SinkSettings mappedBy(UnaryOperator<TableName> sourceToTarget) {
    return new SinkSettings(sourceToTarget, follows, initialized, tenantColumn, filters, masks);
  }

  public SinkSettings following() {
    return new SinkSettings(mapping, true, initialized, tenantColumn, filters, masks);
  }

  public SinkSettings takingOver() {
    return new SinkSettings(mapping, follows, true, tenantColumn, filters, masks);
  }

  public SinkSettings mergedBy(String column) {
    return new SinkSettings(mapping, follows, initialized, column, filters, masks);
  }

  public SinkSettings with(Filter filter) {
    List<Filter> more = Stream.concat(filters.stream(), Stream.of(filter)).toList();
    return new SinkSettings(mapping, follows, initialized, tenantColumn, more, masks);
  }

  public SinkSettings with(Mask mask) {
    List<Mask> more = Stream.concat(masks.stream(), Stream.of(mask)).toList();
    return new SinkSettings(mapping, follows, initialized, tenantColumn, filters, more);
  }
}
