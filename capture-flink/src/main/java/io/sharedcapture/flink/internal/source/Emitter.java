package io.sharedcapture.flink.internal.source;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import java.io.Serializable;
import org.apache.flink.util.Collector;

/** Makes a source's records. Each subtask has its own, and keeps what must last in the split. */
public interface Emitter<T> extends Serializable {
  void change(Change change, SubscriptionSplit split, Collector<T> out) throws Exception;

  void event(TableEvent event, SubscriptionSplit split, Collector<T> out) throws Exception;
}
