package io.sharedcapture.core.internal.reader;

import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.row.Projection;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One table under one choice of columns. It is live while a subscription captures through it. */
final class Stream {
  final long id;

  /** The chosen columns in lower case and in order, or none for all. */
  final List<String> columns;

  /** The subscriptions that it captures for. */
  final List<Subscriber> subscribers = new ArrayList<>(1);

  /** The windows of the chunks that are being read. */
  final List<LoadWindow> windows = new ArrayList<>(0);

  /** What its last SCHEMA frame says of the tables that can cascade into it. */
  Lineage lineage = Lineage.NONE;

  private @Nullable SealedTable table;
  private @Nullable RowLayout layout;
  private @Nullable Projection projection;

  Stream(long id, List<String> columns) {
    this.id = id;
    this.columns = columns;
  }

  /** Returns its table while it is live. */
  @Nullable SealedTable table() {
    return table;
  }

  /** Returns the layout of its rows, which hold the chosen columns alone. */
  RowLayout layout() {
    return Objects.requireNonNull(layout);
  }

  TableSchema schema() {
    return layout().schema();
  }

  /** Returns what cuts the table's rows down, or null if they are taken whole. */
  @Nullable Projection projection() {
    return projection;
  }

  /** Returns the content of a SCHEMA frame for its present state. */
  SchemaSeal seal(SchemaSeal.Cause cause, Map<String, String> origins) {
    SealedTable sealed = Objects.requireNonNull(table);
    return new SchemaSeal(cause, sealed.schema(), columns, origins, lineage, sealed.shadows);
  }

  /** Goes live, or takes on its table's new schema. */
  void attach(SealedTable to) {
    if (table == null) {
      to.streams.add(this);
    }
    table = to;
    layout = columns.isEmpty() ? to.layout() : RowLayout.of(Schemas.select(to.schema(), columns));
    projection = columns.isEmpty() ? null : to.layout().onto(layout.schema());
  }

  void detach() {
    Objects.requireNonNull(table).streams.remove(this);
    table = null;
    windows.clear();
  }
}
