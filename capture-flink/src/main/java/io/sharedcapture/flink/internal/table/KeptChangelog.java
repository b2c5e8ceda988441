package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.flink.internal.table.Instruction.Cascade;
import io.sharedcapture.flink.internal.table.Instruction.Sweep;
import io.sharedcapture.flink.internal.table.Instruction.Write;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.RowImages;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a table's rows, and emits the difference that each instruction makes. So it retracts just
 * what it has emitted, although a load brings rows twice and changes to rows that it has yet to
 * bring.
 */
final class KeptChangelog extends KeyedProcessFunction<Long, Instruction, RowData>
    implements CheckpointedFunction {
  private static final long serialVersionUID = 1;

  private final Declaration declared;
  private transient Converters converters;
  private transient Layouts layouts;
  private transient ListState<byte[]> schemas;
  private transient Shard shard;

  /** The version at which a load began that found rows here; null if there is no such load. */
  private transient ValueState<Long> reloadBegan;

  @SuppressWarnings("NullAway.Init") // Flink calls initializeState before all else.
  KeptChangelog(Declaration declared) {
    this.declared = declared;
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    converters = new Converters(declared);
    layouts = new Layouts();
    schemas =
        context
            .getOperatorStateStore()
            .getUnionListState(
                new ListStateDescriptor<>(
                    "schemas", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO));
    layouts.restore(schemas.get());
    shard = new Shard(context.getKeyedStateStore(), layouts);
    reloadBegan =
        context.getKeyedStateStore().getState(new ValueStateDescriptor<>("reload", Types.LONG));
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    schemas.update(layouts.snapshot());
  }

  @Override
  public void processElement(Instruction instruction, Context context, Collector<RowData> out)
      throws Exception {
    if (instruction instanceof Write write) {
      TableSchema schema = write.schema();
      if (schema != null) {
        layouts.add(schema);
      }
      byte[] bytes = write.row();
      KeptRow old = shard.get(write.key());
      emit(old, shard.replace(write.key(), old, bytes), write.table(), out);
    } else if (instruction instanceof Sweep sweep) {
      sweep(sweep, out);
    } else if (instruction instanceof Cascade cascade && !shard.isEmpty()) {
      for (Cascade.Step step : cascade.steps()) {
        follow(cascade, step, out);
      }
    }
  }

  private void sweep(Sweep sweep, Collector<RowData> out) throws Exception {
    Long began = reloadBegan.value();
    reloadBegan.clear();
    if (sweep.kind() == Sweep.Kind.EMPTIED) {
      retractBefore(Long.MAX_VALUE, sweep.table(), out);
      shard.clear();
    } else if (sweep.kind() == Sweep.Kind.LOAD_BEGAN && !shard.isEmpty()) {
      reloadBegan.update(sweep.version());
    } else if (sweep.kind() == Sweep.Kind.LOAD_ENDED && began != null) {
      retractBefore(began, sweep.table(), out);
    }
  }

  private void retractBefore(long version, TableName table, Collector<RowData> out)
      throws Exception {
    shard.visit(
        (key, row) -> {
          if (row.written() < version) {
            emit(row, null, table, out);
          }
          return row.written() >= version;
        });
  }

  private void follow(Cascade cascade, Cascade.Step step, Collector<RowData> out) throws Exception {
    Change set = step.set();
    for (String key : shard.takeReferring(step.columns(), step.value())) {
      KeptRow old = Objects.requireNonNull(shard.get(key));
      KeptRow row =
          set == null
              ? null
              : new KeptRow(
                  with(old.row(), set.row()),
                  cascade.commitTime(),
                  cascade.version(),
                  old.written());
      shard.replace(key, old, row == null ? null : row.toBytes(layouts));
      emit(old, row, cascade.table(), out);
    }
  }

  private static Row with(Row row, Row set) {
    Map<String, @Nullable Object> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(row.toMap());
    values.putAll(set.toMap());
    return RowImages.of(row.schema(), values);
  }

  private void emit(
      @Nullable KeptRow old, @Nullable KeptRow row, TableName table, Collector<RowData> out) {
    RowData before = old == null ? null : convert(old, table);
    RowData after = row == null ? null : convert(row, table);
    if (Objects.equals(before, after)) {
      return; // As for most rows of a reload, and for an update of columns that are not declared.
    } else if (before != null) {
      before.setRowKind(after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE);
      out.collect(before);
    }
    if (after != null) {
      after.setRowKind(before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER);
      out.collect(after);
    }
  }

  private RowData convert(KeptRow kept, TableName table) {
    return converters
        .of(kept.row().schema())
        .convert(RowKind.INSERT, kept.row(), table, kept.commitTime(), kept.version());
  }
}
