package io.sharedcapture.flink;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.flink.internal.source.Emitter;
import io.sharedcapture.flink.internal.source.LogSource;
import io.sharedcapture.flink.internal.source.SourceSettings;
import io.sharedcapture.flink.internal.source.StoreAddress;
import io.sharedcapture.flink.internal.source.SubscriptionSplit;
import io.sharedcapture.flink.internal.types.BytesType;
import io.sharedcapture.flink.internal.types.ChangeSerializer;
import io.sharedcapture.store.internal.scan.Mending;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.util.Collector;

/**
 * Builds a Flink source that reads subscriptions from the log, exactly once. It opens no connection
 * to the captured server: a {@code SharedCapture} must run beside the cluster. Not thread-safe.
 *
 * <pre>{@code
 * Source<Change, ?, ?> source = SharedCaptureSource.of(storeUrl, "shop").subscriptions("orders").build();
 * DataStream<Change> changes = env.fromSource(source, WatermarkStrategy.noWatermarks(), "orders");
 * }</pre>
 *
 * <p>Enable checkpoints, since the log forgets a change only once a checkpoint has it. A job that
 * starts without state goes on from each subscription's released cursor. It finishes once all of
 * its subscriptions have been unsubscribed and drained.
 */
public final class SharedCaptureSource {
  private final Set<String> names = new LinkedHashSet<>();
  private StoreAddress store;
  private boolean appending;
  private Duration retention = SourceSettings.DEFAULT_RETENTION;

  private SharedCaptureSource(StoreAddress store) {
    this.store = store;
  }

  /**
   * Reads a capture in the store that a JDBC URL names. The cluster connects to it, not this
   * process.
   */
  public static SharedCaptureSource of(String storeUrl, String captureName) {
    return new SharedCaptureSource(StoreAddress.of(storeUrl, captureName));
  }

  /** Returns the type of a {@link Change}, for state and for operators that pass changes on. */
  public static TypeInformation<Change> changeType() {
    return new BytesType<>(Change.class, new ChangeSerializer());
  }

  /** Gives the store's account apart from its URL. The password travels with the job. */
  public SharedCaptureSource account(String user, String password) {
    store = store.withUser(user).withPassword(password);
    return this;
  }

  /**
   * Gives a file on each of the cluster's machines that holds the password, for each new
   * connection.
   */
  public SharedCaptureSource passwordFile(String path) {
    store = store.withPasswordFile(path);
    return this;
  }

  /**
   * Adds subscriptions by name. They must exist when the job starts, and have no other consumer.
   * One to a pattern brings all of its tables, later ones too.
   */
  public SharedCaptureSource subscriptions(String... names) {
    for (String name : required(names, "list of subscriptions")) {
      this.names.add(required(name, "subscription's name"));
    }
    return this;
  }

  /**
   * Says for how long a savepoint, or a job's last checkpoint, can be restored once a job has read
   * past it; by default an hour from when it was taken. The log keeps all later changes for that
   * time.
   */
  public SharedCaptureSource savepointRetention(Duration retention) {
    this.retention = required(retention, "savepoint retention");
    return this;
  }

  /**
   * Says that the job keeps no rows, as when it sends messages or writes an audit trail. It is then
   * given no event but a cascade, and goes on past a truncate or a reload.
   */
  public SharedCaptureSource appending() {
    appending = true;
    return this;
  }

  /** Returns a source of changes, which treats events as {@link ChangeMapper#event} does. */
  public Source<Change, ?, ?> build() {
    return build(changeType(), (change, out) -> out.collect(change));
  }

  /** Returns a source of what a mapper makes of changes and events. */
  public <T> Source<T, ?, ?> build(TypeInformation<T> type, ChangeMapper<T> mapper) {
    return new LogSource<>(
        new SourceSettings(
            store, List.copyOf(names), retention, appending ? Mending.NEVER : Mending.OLD_COLUMNS),
        required(type, "type"),
        new Mapped<>(required(mapper, "mapper"), appending));
  }

  private record Mapped<T>(ChangeMapper<T> mapper, boolean appending) implements Emitter<T> {
    @Override
    public void change(Change change, SubscriptionSplit split, Collector<T> out) throws Exception {
      mapper.change(change, out);
    }

    @Override
    public void event(TableEvent event, SubscriptionSplit split, Collector<T> out)
        throws Exception {
      if (!appending || event instanceof TableEvent.Cascaded) {
        mapper.event(event, out);
      }
    }
  }
}
