package io.sharedcapture.flink.internal.table;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.flink.internal.source.LogSource;
import io.sharedcapture.flink.internal.source.SourceSettings;
import io.sharedcapture.flink.internal.types.BytesType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/** A table of Flink's SQL, as the operators that make its changelog. */
final class CapturedTable implements ScanTableSource, SupportsReadingMetadata {
  private final Supplier<SourceSettings> settings;
  private Declaration declared;
  private DataType produced;

  CapturedTable(Supplier<SourceSettings> settings, Declaration declared, DataType produced) {
    this.settings = settings;
    this.declared = declared;
    this.produced = produced;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.all();
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    Map<String, DataType> types = new LinkedHashMap<>();
    types.put(RowConverter.DATABASE_NAME, DataTypes.STRING().notNull());
    types.put(RowConverter.TABLE_NAME, DataTypes.STRING().notNull());
    types.put(RowConverter.COMMIT_TIME, DataTypes.TIMESTAMP_LTZ(6).notNull());
    types.put(RowConverter.VERSION, DataTypes.BIGINT().notNull());
    return types;
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType withMetadata) {
    declared = new Declaration(declared.columns(), declared.key(), List.copyOf(keys));
    produced = withMetadata;
  }

  /** All of a job's scans of the table then stay alike, and Flink makes one reader of them. */
  @Override
  public boolean supportsMetadataProjection() {
    return false;
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return new Operators(settings.get(), declared, context.createTypeInformation(produced));
  }

  @Override
  public DynamicTableSource copy() {
    return new CapturedTable(settings, declared, produced);
  }

  @Override
  public String asSummaryString() {
    return "shared-capture";
  }

  private record Operators(
      SourceSettings settings, Declaration declared, TypeInformation<RowData> type)
      implements DataStreamScanProvider {
    @Override
    public DataStream<RowData> produceDataStream(
        ProviderContext context, StreamExecutionEnvironment env) {
      boolean checkpointed = env.getCheckpointConfig().isCheckpointingEnabled();
      if (!settings.keepsRows() && !checkpointed) {
        throw new CaptureException(
            Reason.INVALID_ARGUMENT,
            "With 'changes-only' the log keeps each change until a checkpoint has it, and the job takes none.",
            "Set execution.checkpointing.interval.");
      } else if (!settings.keepsRows()) {
        return read(context, env, new LogSource<>(settings, type, new PlainChangelog(declared)));
      }
      // A job that starts without state loads the table again, so without checkpoints it needs
      // nothing kept.
      SourceSettings kept = settings.withCheckpoints(checkpointed);
      var instructions = new BytesType<>(Instruction.class, new InstructionSerializer());
      SingleOutputStreamOperator<RowData> changelog =
          read(context, env, new LogSource<>(kept, instructions, new Router(declared)))
              .keyBy(Instruction::shard, Types.LONG)
              .process(new KeptChangelog(declared), type)
              .name("Changelog of " + settings.names().get(0));
      context.generateUid("changelog").ifPresent(changelog::uid);
      return changelog;
    }

    @Override
    public boolean isBounded() {
      return false;
    }

    private <T> DataStream<T> read(
        ProviderContext context, StreamExecutionEnvironment env, LogSource<T> source) {
      DataStreamSource<T> stream =
          env.fromSource(
              source, WatermarkStrategy.noWatermarks(), "Subscription " + settings.names().get(0));
      context.generateUid("source").ifPresent(stream::uid);
      return stream;
    }
  }
}
