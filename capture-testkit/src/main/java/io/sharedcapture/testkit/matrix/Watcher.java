package io.sharedcapture.testkit.matrix;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Cursor;
import java.sql.Connection;
import java.util.AbstractList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import javax.sql.DataSource;

/** Wraps one consumer's sink and checkpoint code in the hooks and the audit. */
final class Watcher {
  private final Hooks hooks;
  private final Function<Change, String> words;
  private int readsOfLastBatch;

  /** {@code words} gives a change's line in the audit. */
  Watcher(Hooks hooks, Function<Change, String> words) {
    this.words = words;
    this.hooks = hooks;
  }

  Sink watch(Sink sink, DataSource audit) {
    return new Sink() {
      @Override
      public void write(Batch batch) throws Exception {
        deliver(batch, sink);
        try (Connection connection = audit.getConnection()) {
          Audit.append(connection, batch.changes(), words);
        }
        hooks.pass(Hook.WRITTEN);
      }

      @Override
      public void onEvent(TableEvent event) throws Exception {
        sink.onEvent(event);
      }

      @Override
      public void onCascade(Cascades cascades) throws Exception {
        sink.onCascade(cascades);
      }

      @Override
      public boolean keepsRows() {
        return sink.keepsRows();
      }

      @Override
      public SchemaPolicy schemaPolicy() {
        return sink.schemaPolicy();
      }
    };
  }

  JdbcSink watch(JdbcSink sink) {
    return new JdbcSink() {
      @Override
      public DataSource dataSource() {
        return sink.dataSource();
      }

      @Override
      public void write(Connection connection, Batch batch) throws Exception {
        deliver(batch, watched -> sink.write(connection, watched));
        Audit.append(connection, batch.changes(), words);
        hooks.pass(Hook.WRITTEN);
      }

      @Override
      public void onEvent(Connection connection, TableEvent event) throws Exception {
        sink.onEvent(connection, event);
      }

      @Override
      public void onCascade(Connection connection, Cascades cascades) throws Exception {
        sink.onCascade(connection, cascades);
      }

      @Override
      public boolean keepsRows() {
        return sink.keepsRows();
      }

      @Override
      public SchemaPolicy schemaPolicy() {
        return sink.schemaPolicy();
      }
    };
  }

  Checkpoint watch(Checkpoint checkpoint) {
    return new Checkpoint() {
      @Override
      public Optional<Cursor> load(String subscription) throws Exception {
        return checkpoint.load(subscription);
      }

      @Override
      public void save(String subscription, Cursor cursor) throws Exception {
        hooks.pass(Hook.CHECKPOINT);
        checkpoint.save(subscription, cursor);
      }
    };
  }

  private void deliver(Batch batch, Sink sink) throws Exception {
    hooks.pass(Hook.WRITE);
    CountedChanges changes = new CountedChanges(batch.changes(), readsOfLastBatch);
    sink.write(new Batch(changes, batch.endsTransaction()));
    readsOfLastBatch = changes.reads;
  }

  /** The one way to stop a sink inside its own code, wherever it writes to. */
  private final class CountedChanges extends AbstractList<Change> {
    private final List<Change> changes;
    private final int lastRead;
    private int reads;

    CountedChanges(List<Change> changes, int lastRead) {
      this.changes = changes;
      this.lastRead = lastRead;
    }

    @Override
    public synchronized Change get(int index) {
      Change change = changes.get(index);
      if (++reads == lastRead) {
        hooks.pass(Hook.LAST_READ);
      }
      return change;
    }

    @Override
    public int size() {
      return changes.size();
    }
  }
}
