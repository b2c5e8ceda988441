package io.sharedcapture.core.internal.reader;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.internal.binlog.Event;
import io.sharedcapture.core.internal.cascade.CascadePlan;
import io.sharedcapture.core.internal.cascade.Trigger;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.Projection;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns one table's deletes and updates into cascades on the streams that they can reach. It holds
 * for as long as no schema, key or subscription changes.
 */
final class ParentRows {
  private static final int MAX_PLANS = 64;

  private final TableName name;
  private final List<Stream> streams;
  private final UnaryOperator<TableName> fold;
  private final OpenTransaction transaction;
  private final @Nullable RowLayout layout;

  /** What cuts a row down to each column that a key refers to, by its name in lower case. */
  private final Map<String, Projection> referenced = new HashMap<>();

  private final Map<Trigger, Map<Stream, CascadePlan>> plans = new HashMap<>();
  private final ByteWriter value = new ByteWriter();
  private byte @Nullable [] fittingMap;

  ParentRows(
      TableName name,
      @Nullable TableSchema schema,
      List<Stream> streams,
      UnaryOperator<TableName> fold,
      OpenTransaction transaction) {
    this.name = name;
    this.streams = streams;
    this.fold = fold;
    this.transaction = transaction;
    RowLayout whole = schema == null ? null : RowLayout.of(schema);
    this.layout = whole;
    if (whole != null) {
      streams.stream()
          .flatMap(stream -> stream.lineage.tables().stream())
          .flatMap(table -> table.cascades().stream())
          .filter(key -> fold.apply(key.parent()).equals(fold.apply(name)))
          .flatMap(key -> key.parentColumns().stream())
          .flatMap(column -> whole.schema().findColumn(column).stream())
          .distinct()
          .forEach(
              column ->
                  referenced.put(
                      column.name().toLowerCase(Locale.ROOT),
                      whole.onto(TableSchema.of(name, List.of(column)))));
    }
  }

  /** Returns whether a change of this kind can set off anything. */
  boolean matters(ChangeKind kind) {
    return !plans(Trigger.unread(name, kind, "It was not read.")).isEmpty();
  }

  /** Returns whether a table map contradicts the definition. */
  boolean isContradictedBy(byte[] tableMap) {
    if (layout == null || Arrays.equals(tableMap, fittingMap)) {
      return false;
    }
    boolean fits = layout.mismatch(RowEvents.columnsOf(tableMap)).isEmpty();
    fittingMap = fits ? tableMap : null;
    return !fits;
  }

  /** Takes a row event, whose table map fits. */
  void take(Event event, ChangeKind kind) {
    ByteReader in = layout == null ? null : RowEvents.wholeImages(event, layout);
    if (layout == null || in == null) {
      takeUnread(
          kind,
          "A change to "
              + name
              + " was logged without some of its columns, or is too large to read.");
      return;
    }
    byte[] rows = in.array();
    Trigger last = null;
    Map<Stream, ByteWriter> records = Map.of();
    try {
      for (int before = in.offset(), end; before < in.limit(); before = end) {
        int after = layout.end(rows, before, in.limit());
        end = kind == ChangeKind.DELETE ? after : layout.end(rows, after, in.limit());
        Trigger trigger = trigger(rows, before, after, end);
        if (trigger == null) {
          continue;
        }
        Map<Stream, CascadePlan> ways = plans(trigger);
        if (!trigger.equals(last)) {
          transaction.cascade(records);
          records = begin(ways);
          last = trigger;
        }
        for (Map.Entry<Stream, ByteWriter> record : records.entrySet()) {
          Objects.requireNonNull(ways.get(record.getKey()))
              .add(rows, before, after, end, record.getValue());
        }
      }
      transaction.cascade(records);
    } catch (MalformedBytesException e) {
      takeUnread(kind, "A row of " + name + " does not fit its definition.");
    }
  }

  void takeUnread(ChangeKind kind, String why) {
    transaction.cascade(begin(plans(Trigger.unread(name, kind, why))));
  }

  /** Returns null for an update that changes nothing that a key refers to. */
  private @Nullable Trigger trigger(byte[] rows, int before, int after, int end) {
    boolean deleted = after == end;
    Set<String> changed = new HashSet<>(0);
    Set<String> nulls = new HashSet<>(0);
    referenced.forEach(
        (column, projection) -> {
          value.truncate(0);
          projection.copy(rows, before, after, value);
          int old = value.size();
          if ((value.array()[0] & 1) != 0) {
            nulls.add(column);
          } else if (!deleted) {
            projection.copy(rows, after, end, value);
            if (!Arrays.equals(value.array(), 0, old, value.array(), old, value.size())) {
              changed.add(column);
            }
          }
        });
    return deleted || !changed.isEmpty()
        ? new Trigger(name, deleted ? null : changed, nulls, "")
        : null;
  }

  private Map<Stream, CascadePlan> plans(Trigger trigger) {
    if (plans.size() > MAX_PLANS) {
      plans.clear();
    }
    return plans.computeIfAbsent(
        trigger,
        same -> {
          Map<Stream, CascadePlan> ways = new LinkedHashMap<>();
          for (Stream stream : streams) {
            SealedTable table = Objects.requireNonNull(stream.table());
            CascadePlan.of(
                    table.isKnown()
                        ? trigger
                        : trigger.doubted(
                            "The definition of " + table.schema().name() + " is not known."),
                    stream.lineage,
                    table.schema(),
                    stream.schema(),
                    fold)
                .ifPresent(plan -> ways.put(stream, plan));
          }
          return ways;
        });
  }

  private static Map<Stream, ByteWriter> begin(Map<Stream, CascadePlan> ways) {
    Map<Stream, ByteWriter> records = new LinkedHashMap<>();
    ways.forEach((stream, plan) -> records.put(stream, plan.begin()));
    return records;
  }
}
