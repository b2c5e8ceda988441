package io.sharedcapture.flink.internal.source;

import io.sharedcapture.values.internal.RandomIds;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** The source that both the DataStream API and SQL run. */
public final class LogSource<T>
    implements Source<T, SubscriptionSplit, EnumeratorState>, ResultTypeQueryable<T> {
  private static final long serialVersionUID = 1;

  private final SourceSettings settings;
  private final TypeInformation<T> type;
  private final Emitter<T> emitter;

  /** The same for every attempt of this source's tasks, and for no other source. */
  private final String token = Long.toHexString(RandomIds.next());

  public LogSource(SourceSettings settings, TypeInformation<T> type, Emitter<T> emitter) {
    this.settings = settings;
    this.type = type;
    this.emitter = emitter;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return type;
  }

  @Override
  public SourceReader<T, SubscriptionSplit> createReader(SourceReaderContext context) {
    // One object can be submitted in several jobs, and one job's id can be used again.
    String job = context.metricGroup().getAllVariables().getOrDefault("<job_id>", "");
    return new SubscriptionReader<>(
        context, settings, "Flink job " + job + ", source " + token, emitter);
  }

  @Override
  public SplitEnumerator<SubscriptionSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<SubscriptionSplit> context) {
    return restoreEnumerator(context, EnumeratorState.NONE);
  }

  @Override
  public SplitEnumerator<SubscriptionSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<SubscriptionSplit> context, EnumeratorState state) {
    return new SubscriptionEnumerator(context, settings, state);
  }

  @Override
  public SimpleVersionedSerializer<SubscriptionSplit> getSplitSerializer() {
    return new StateSerializer<>(SubscriptionSplit::write, SubscriptionSplit::read);
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return new StateSerializer<>(EnumeratorState::write, EnumeratorState::read);
  }
}
