package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.core.internal.statement.SealedTables;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The subscribed tables, their streams and their subscriptions at the event being read. Every
 * change here also drafts the frame that records it, so the log restores the same state.
 */
final class Streams implements SealedTables {
  private static final int MOST_SHADOWS = 4;

  final Migrations migrations;
  private final UnaryOperator<TableName> fold;
  private final Map<TableName, Effect.Shadow> shadows = new HashMap<>();
  private final ActiveLoads loads;
  private final Map<TableName, SealedTable> tables = new HashMap<>();
  private final Map<Long, Subscriber> subscribers = new HashMap<>();
  private long version;

  Streams(List<LogState.Stream> stored, UnaryOperator<TableName> fold, ActiveLoads loads) {
    this.fold = fold;
    this.loads = loads;
    this.migrations = new Migrations(this, loads);
    for (LogState.Stream saved : stored) {
      Stream stream = new Stream(saved.id(), saved.seal().columns());
      stream.lineage = saved.seal().lineage();
      for (Registration row : saved.subscriptions()) {
        Subscriber subscriber = new Subscriber(row, stream, row.generation());
        subscribers.put(row.id(), subscriber);
        if (row.isCapturing()) {
          SealedTable table = seal(saved.seal().table());
          migrations.restore(table, saved.seal());
          stream.attach(table);
          stream.subscribers.add(subscriber);
        }
        boolean loading = row.phase() == Registration.Phase.LOADING;
        subscriber.loadWaits = loading && !isKnown(saved.seal().table().name());
        if (loading && !subscriber.loadWaits) {
          loads.put(row.id(), stream.schema(), row.load().token());
        }
      }
    }
  }

  /** Returns a number that changes whenever a table's schema does, or the set of tables. */
  long version() {
    return version;
  }

  @Nullable SealedTable table(TableName name) {
    return tables.get(fold.apply(name));
  }

  List<SealedTable> tables() {
    return List.copyOf(tables.values());
  }

  @Nullable Subscriber subscriber(long id) {
    return subscribers.get(id);
  }

  @Override
  public @Nullable TableSchema find(TableName name) {
    SealedTable table = table(name);
    return table == null ? null : table.schema();
  }

  @Override
  public Collection<TableSchema> all() {
    return tables.values().stream().map(SealedTable::schema).toList();
  }

  @Override
  public boolean isKnown(TableName name) {
    SealedTable table = table(name);
    return table == null || table.isKnown();
  }

  @Override
  public Effect.@Nullable Shadow shadow(TableName name) {
    return shadows.get(fold.apply(name));
  }

  @Override
  public Collection<Effect.Shadow> shadows() {
    return shadows.values();
  }

  /** Takes in what became of one of a table's shadows, and returns whether that is news. */
  boolean follow(SealedTable table, Effect.Shadow change) {
    List<TableSchema> before = table.shadows;
    List<TableSchema> now = new ArrayList<>(before);
    now.removeIf(shadow -> fold.apply(shadow.name()).equals(fold.apply(change.name())));
    if (change.schema() != null) {
      now.add(change.schema());
    }
    setShadows(table, now.subList(Math.max(0, now.size() - MOST_SHADOWS), now.size()));
    return !table.shadows.equals(before);
  }

  void setShadows(SealedTable table, List<TableSchema> now) {
    table.shadows.forEach(shadow -> shadows.remove(fold.apply(shadow.name())));
    table.shadows = List.copyOf(now);
    now.forEach(
        shadow ->
            shadows.put(
                fold.apply(shadow.name()),
                new Effect.Shadow(table.schema().name(), shadow.name(), shadow)));
  }

  /** Returns whether each table that another reader has too is in the same state there. */
  boolean agreeWith(Streams other) {
    return tables.values().stream()
        .allMatch(
            own -> {
              SealedTable theirs = other.table(own.schema().name());
              return theirs == null
                  || (own.isKnown() == theirs.isKnown()
                      && Schemas.haveSameRows(own.schema(), theirs.schema()));
            });
  }

  /** Starts or reloads a subscription with the definition that holds here. */
  void start(Registration intent, TableSchema schema, long estimatedRows, Outcome out) {
    SealedTable known = table(schema.name());
    if (known != null) {
      migrations.correct(known, schema, out);
    }
    SealedTable table = seal(schema);
    long position = out.nextPosition();
    Barrier barrier = intent.startBarrier(estimatedRows);
    Subscriber subscriber =
        subscribers.computeIfAbsent(
            intent.id(), id -> new Subscriber(intent, streamFor(table, intent, position), 0));
    Stream stream = subscriber.stream;

    subscriber.generation = barrier.generation();
    stream.attach(table);
    if (!stream.subscribers.contains(subscriber)) {
      stream.subscribers.add(subscriber);
    }
    out.add(Draft.schema(stream.id, position, stream.seal(SchemaSeal.Cause.SEALED, Map.of())));
    out.add(Draft.boundary(stream.id, out.nextPosition(), subscriber.id, barrier));
    if (barrier.kind() == Barrier.Kind.START_LOAD) {
      loads.put(subscriber.id, stream.schema(), new byte[0]);
    }
  }

  void stop(Subscriber subscriber, Boundary.Stop stop, Outcome out) {
    Barrier barrier =
        new Barrier(
            Barrier.Kind.STOP, stop.operation(), subscriber.generation, 0, stop.tableGone());
    out.add(Draft.boundary(subscriber.stream.id, out.nextPosition(), subscriber.id, barrier));
    forget(subscriber.id);
  }

  /** Stops capturing for a subscription. A drop needs no frame: its row says so. */
  void forget(long subscription) {
    Subscriber subscriber = subscribers.remove(subscription);
    if (subscriber != null && subscriber.stream.subscribers.remove(subscriber)) {
      loads.remove(subscription);
      subscriber.stream.windows.removeIf(window -> window.subscription() == subscription);
      if (subscriber.stream.subscribers.isEmpty()) {
        detach(subscriber.stream);
      }
    }
  }

  void reseal(SealedTable table, TableSchema schema) {
    table.reseal(schema);
    table.state = SealedTable.State.KNOWN;
    version++;
  }

  void suspend(SealedTable table, SealedTable.State state) {
    table.state = state;
    version++;
  }

  /** Suspends a stream's subscriptions. Its rows are not decoded again until a reload. */
  void gap(Stream stream, String cause, Outcome out) {
    Problem problem =
        new Problem(
            Reason.GAP,
            "Table " + stream.schema().name() + " has a gap. " + cause,
            "All before the gap is delivered. Reload the subscription to go on.");
    out.add(Draft.gap(stream.id, out.nextPosition(), problem));
    stream.subscribers.forEach(subscriber -> loads.remove(subscriber.id));
    stream.subscribers.clear();
    detach(stream);
  }

  /**
   * Drafts a SCHEMA frame for a stream's new lineage or shadows, which change nothing in its rows.
   */
  void restate(Stream stream, Outcome out) {
    SchemaSeal.Cause cause =
        Objects.requireNonNull(stream.table()).isKnown()
            ? SchemaSeal.Cause.SEALED
            : SchemaSeal.Cause.UNKNOWN;
    out.add(Draft.schema(stream.id, out.nextPosition(), stream.seal(cause, Map.of())));
  }

  /** Drafts a SCHEMA frame. A chunk that was read across it is read again. */
  void record(Stream stream, SchemaSeal.Cause cause, Map<String, String> origins, Outcome out) {
    out.add(Draft.schema(stream.id, out.nextPosition(), stream.seal(cause, origins)));
    stream.subscribers.forEach(subscriber -> loads.reseal(subscriber.id, stream.schema()));
  }

  private SealedTable seal(TableSchema schema) {
    version++;
    SealedTable table =
        tables.computeIfAbsent(fold.apply(schema.name()), name -> new SealedTable(schema));
    if (!table.schema().equals(schema)) {
      table.reseal(schema);
    }
    return table;
  }

  /** Returns the live stream with the same choice, or a new one named for its first position. */
  private static Stream streamFor(SealedTable table, Registration intent, long position) {
    List<String> columns = intent.choice();
    return table.streams.stream()
        .filter(stream -> stream.columns.equals(columns))
        .findFirst()
        .orElseGet(() -> new Stream(position, columns));
  }

  private void detach(Stream stream) {
    SealedTable table = Objects.requireNonNull(stream.table());
    stream.detach();
    if (table.streams.isEmpty()) {
      setShadows(table, List.of());
      tables.remove(fold.apply(table.schema().name()));
      version++;
    }
  }
}
