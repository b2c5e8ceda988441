package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.flink.internal.source.Emitter;
import io.sharedcapture.flink.internal.source.SubscriptionSplit;
import io.sharedcapture.flink.internal.table.Instruction.Sweep;
import io.sharedcapture.flink.internal.table.Instruction.Write;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends each change to the shard of its row, and each event to all of the table's shards. */
final class Router implements Emitter<Instruction> {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);

  private final Declaration declared;
  private transient @Nullable Converters converters;
  private transient @Nullable Introductions introductions;

  Router(Declaration declared) {
    this.declared = declared;
  }

  @Override
  public void change(Change change, SubscriptionSplit split, Collector<Instruction> out) {
    converters().of(change.schema());
    Row before = change.before();
    Row after = change.after();
    if (before != null && (after == null || change.keyChanged())) {
      String key = KeyText.of(before, declared.key());
      out.collect(
          new Write(
              Instruction.shardOf(split.id(), numberOf(key)), change.table(), key, null, null));
    }
    CascadeSteps.watch(change.row(), split.notes());
    if (after != null) {
      out.collect(write(split, after, change));
    }
  }

  @Override
  public void event(TableEvent event, SubscriptionSplit split, Collector<Instruction> out) {
    converters().check(event);
    if (event instanceof TableEvent.LoadBegan) {
      split.notes().clear();
      sweep(Sweep.Kind.LOAD_BEGAN, event, split, out);
    } else if (event instanceof TableEvent.LoadEnded) {
      sweep(Sweep.Kind.LOAD_ENDED, event, split, out);
    } else if (event instanceof TableEvent.Truncated
        || (event instanceof TableEvent.Dropped && split.isOfPattern())) {
      sweep(Sweep.Kind.EMPTIED, event, split, out);
    } else if (event instanceof TableEvent.Altered altered) {
      CascadeSteps.watch(altered, split.notes());
      if (!keepsKey(altered)) {
        reload(event, "its key has changed", split);
      }
    } else if (event instanceof TableEvent.Stale stale && !stale.loadFollows()) {
      reload(event, "its rows were changed by a statement that logs none", split);
    } else if (event instanceof TableEvent.Cascaded cascade) {
      cascade(cascade, split, out);
    }
  }

  private static void cascade(
      TableEvent.Cascaded event, SubscriptionSplit split, Collector<Instruction> out) {
    Optional<List<Instruction.Cascade.Step>> steps = CascadeSteps.of(event, split.notes());
    if (steps.isEmpty()) {
      reload(
          event,
          "a cascade from " + event.parent() + " can have changed rows that cannot be told",
          split);
    } else if (!steps.get().isEmpty()) {
      TableName table = event.schema().name();
      Instant time = event.transaction().commitTime();
      toAll(
          split,
          shard -> new Instruction.Cascade(shard, table, time, event.version(), steps.get()),
          out);
    }
  }

  private static void reload(TableEvent event, String why, SubscriptionSplit split) {
    if (split.needsReload()) {
      LOG.warn("{} is loaded again, since {}", event.schema().name(), why);
    }
  }

  private boolean keepsKey(TableEvent.Altered event) {
    List<Column> before = KeyText.columns(event.before(), declared.key());
    List<Column> after = KeyText.columns(event.schema(), declared.key());
    return before.size() == after.size()
        && IntStream.range(0, after.size())
            .allMatch(
                i ->
                    before.get(i).name().equals(event.origins().get(after.get(i).name()))
                        && KeyText.staysTheSame(before.get(i), after.get(i)));
  }

  private Write write(SubscriptionSplit split, Row row, Change change) {
    if (introductions == null) {
      introductions = new Introductions();
    }
    String key = KeyText.of(row, declared.key());
    int number = numberOf(key);
    KeptRow kept = new KeptRow(row, change.commitTime(), change.version(), change.version());
    return new Write(
        Instruction.shardOf(split.id(), number),
        change.table(),
        key,
        kept.toBytes(introductions.layouts),
        introductions.isFirst(split.id(), number, row.schema()) ? row.schema() : null);
  }

  private static int numberOf(String key) {
    int hash = key.hashCode();
    return Math.floorMod(hash ^ (hash >>> 8) ^ (hash >>> 16), Instruction.SHARDS);
  }

  private static void sweep(
      Sweep.Kind kind, TableEvent event, SubscriptionSplit split, Collector<Instruction> out) {
    toAll(split, shard -> new Sweep(shard, kind, event.schema().name(), event.version()), out);
  }

  private static void toAll(
      SubscriptionSplit split, LongFunction<Instruction> instruction, Collector<Instruction> out) {
    for (int number = 0; number < Instruction.SHARDS; number++) {
      out.collect(instruction.apply(Instruction.shardOf(split.id(), number)));
    }
  }

  private Converters converters() {
    if (converters == null) {
      converters = new Converters(declared);
    }
    return converters;
  }
}
