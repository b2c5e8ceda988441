package io.sharedcapture.flink;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * A sink that lists a job's results exactly once: after a failure it takes back all since the
 * checkpoint.
 */
final class Recording<T>
    implements MapFunction<T, Boolean>, CheckpointedFunction, CheckpointListener {
  private static final long serialVersionUID = 1;
  private static final Map<UUID, List<?>> RESULTS = new ConcurrentHashMap<>();
  private static final Map<UUID, Integer> CHECKPOINTED = new ConcurrentHashMap<>();

  private final UUID id = UUID.randomUUID();
  private final Map<Long, Integer> sizes = new HashMap<>();
  private transient ListState<Integer> size;

  /** Its state is new to any savepoint, so a restored job's results are its own. */
  void attachTo(DataStream<T> stream) {
    stream
        .map(this, Types.BOOLEAN)
        .setParallelism(1)
        .uid(id.toString())
        .sinkTo(new DiscardingSink<>())
        .setParallelism(1);
  }

  List<T> results() {
    return new ArrayList<>(list());
  }

  /** Returns the results that a completed checkpoint has. */
  List<T> checkpointed() {
    int count = CHECKPOINTED.getOrDefault(id, 0);
    return results().subList(0, count);
  }

  @Override
  public Boolean map(T result) {
    return list().add(result);
  }

  @Override
  public void initializeState(FunctionInitializationContext context) throws Exception {
    size =
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>("size", Types.INT));
    Iterator<Integer> kept = size.get().iterator();
    list().subList(kept.hasNext() ? kept.next() : 0, list().size()).clear();
  }

  @Override
  public void snapshotState(FunctionSnapshotContext context) throws Exception {
    sizes.put(context.getCheckpointId(), list().size());
    size.update(List.of(list().size()));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    CHECKPOINTED.merge(id, sizes.getOrDefault(checkpoint, 0), Math::max);
  }

  @SuppressWarnings("unchecked")
  private List<T> list() {
    return (List<T>)
        RESULTS.computeIfAbsent(id, same -> Collections.synchronizedList(new ArrayList<>()));
  }
}
