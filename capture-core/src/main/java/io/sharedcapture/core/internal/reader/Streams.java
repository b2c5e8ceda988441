package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.core.internal.statement.SealedTables;
import io.sharedcapture.error.CaptureException;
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
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The subscribed tables, their streams and their subscriptions at the event being read. Every
 * change here also drafts the frame that records it, so the log restores the same state.
 */
final class Streams implements SealedTables {
  private final UnaryOperator<TableName> fold;
  private final ActiveLoads loads;
  private final Map<TableName, SealedTable> tables = new HashMap<>();
  private final Map<Long, Subscriber> subscribers = new HashMap<>();
  private long version;

  Streams(List<LogState.Stream> stored, UnaryOperator<TableName> fold, ActiveLoads loads) {
    this.fold = fold;
    this.loads = loads;
    for (LogState.Stream saved : stored) {
      Stream stream = new Stream(saved.id(), saved.seal().columns());
      stream.lineage = saved.seal().lineage();
      for (Registration row : saved.subscriptions()) {
        Subscriber subscriber = new Subscriber(row, stream, row.generation());
        subscribers.put(row.id(), subscriber);
        if (row.isCapturing()) {
          stream.attach(seal(saved.seal().table()));
          stream.subscribers.add(subscriber);
        }
        if (row.phase() == Registration.Phase.LOADING) {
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

  /** Starts or reloads a subscription with the definition that holds here. */
  void start(Registration intent, TableSchema schema, long estimatedRows, Outcome out) {
    SealedTable known = table(schema.name());
    if (known != null && !Schemas.haveSameRows(known.schema(), schema)) {
      gap(known, "Its definition is not the one that the binlog led to.", out);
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
    out.add(
        Draft.schema(
            stream.id,
            position,
            new SchemaSeal(
                SchemaSeal.Cause.SEALED, schema, stream.columns, Map.of(), stream.lineage)));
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

  void alter(SealedTable table, Effect.Altered altered, Outcome out) {
    table.reseal(altered.after());
    version++;
    for (Stream stream : List.copyOf(table.streams)) {
      TableSchema before = stream.schema();
      if (!stream.columns.isEmpty() && !keepsChoice(stream, altered)) {
        gap(stream, "A chosen column was dropped or renamed, or the key has changed.", out);
        continue;
      } else if (!altered.after().hasKey()
          && stream.subscribers.stream().anyMatch(each -> each.request.existingRows())) {
        gap(stream, "It has lost its key, so its rows cannot be told apart.", out);
        continue;
      }
      stream.attach(table);
      Map<String, String> origins = new HashMap<>(altered.origins());
      origins.keySet().retainAll(stream.schema().columnNames());
      boolean unseen = !stream.columns.isEmpty() && stream.schema().equals(before);
      record(stream, unseen ? SchemaSeal.Cause.SEALED : SchemaSeal.Cause.ALTERED, origins, out);
    }
  }

  void truncate(SealedTable table, Outcome out) {
    table.streams.forEach(stream -> record(stream, SchemaSeal.Cause.TRUNCATED, Map.of(), out));
  }

  void drop(SealedTable table, Outcome out) {
    table.streams.forEach(stream -> record(stream, SchemaSeal.Cause.DROPPED, Map.of(), out));
    gap(table, "It was dropped, or renamed away.", out);
  }

  void gap(SealedTable table, String cause, Outcome out) {
    List.copyOf(table.streams).forEach(stream -> gap(stream, cause, out));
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

  /** Drafts a SCHEMA frame for a stream's new lineage, which changes nothing in its rows. */
  void restate(Stream stream, Outcome out) {
    TableSchema table = Objects.requireNonNull(stream.table()).schema();
    out.add(
        Draft.schema(
            stream.id,
            out.nextPosition(),
            new SchemaSeal(
                SchemaSeal.Cause.SEALED, table, stream.columns, Map.of(), stream.lineage)));
  }

  /** Drafts a SCHEMA frame. A chunk that was read across it is read again. */
  private void record(
      Stream stream, SchemaSeal.Cause cause, Map<String, String> origins, Outcome out) {
    TableSchema table = Objects.requireNonNull(stream.table()).schema();
    out.add(
        Draft.schema(
            stream.id,
            out.nextPosition(),
            new SchemaSeal(cause, table, stream.columns, origins, stream.lineage)));
    stream.subscribers.forEach(subscriber -> loads.reseal(subscriber.id, stream.schema()));
  }

  private static boolean keepsChoice(Stream stream, Effect.Altered altered) {
    try {
      List<String> names = Schemas.select(altered.after(), stream.columns).columnNames();
      return Set.copyOf(names).equals(Set.copyOf(stream.schema().columnNames()))
          && names.stream().allMatch(name -> name.equals(altered.origins().get(name)));
    } catch (CaptureException columnIsGone) {
      return false;
    }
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
    List<String> columns =
        intent.request().columns().stream()
            .map(name -> name.toLowerCase(Locale.ROOT))
            .distinct()
            .sorted()
            .toList();
    return table.streams.stream()
        .filter(stream -> stream.columns.equals(columns))
        .findFirst()
        .orElseGet(() -> new Stream(position, columns));
  }

  private void detach(Stream stream) {
    SealedTable table = Objects.requireNonNull(stream.table());
    stream.detach();
    if (table.streams.isEmpty()) {
      tables.remove(fold.apply(table.schema().name()));
      version++;
    }
  }
}
