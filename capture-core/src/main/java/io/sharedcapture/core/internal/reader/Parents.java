package io.sharedcapture.core.internal.reader;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.internal.binlog.Event;
import io.sharedcapture.core.internal.cascade.KeyGraph;
import io.sharedcapture.core.internal.statement.KeyChange;
import io.sharedcapture.core.internal.statement.QueryEvent;
import io.sharedcapture.core.internal.statement.SourceCatalog;
import io.sharedcapture.core.internal.statement.StatementAnalyzer;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.catalog.Lineage;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Watches the tables whose deletes and updates can cascade into subscribed ones, where the source
 * does not log that. Each stream's SCHEMA frames hold its lineage, so the log restores this state.
 */
final class Parents {
  private static final Duration ASK_AGAIN_AFTER = Duration.ofSeconds(5);

  /** A table's rows for the streams that know which of its columns matter, and for the others. */
  private record Watch(ParentRows exact, ParentRows vague, boolean deletes, boolean updates) {}

  private final Streams streams;
  private final OpenTransaction transaction;
  private final PreparedTransactions prepared;
  private final ReaderContext context;
  private final Supplier<BinlogPlace> place;
  private final KeyGraph graph;
  private final boolean active;

  private final Set<Stream> watching = new LinkedHashSet<>();
  private final Set<Stream> unstored = new LinkedHashSet<>();
  private final Set<TableName> parents = new HashSet<>();
  private final Map<TableName, Watch> watches = new HashMap<>();
  private boolean anyIsParent;
  private boolean inDoubt;
  private boolean checked;
  private long settledVersion = -1;
  private long nextAsk = System.nanoTime();

  /** Takes the place at which the event being read begins, or the next one. */
  Parents(
      Streams streams,
      OpenTransaction transaction,
      PreparedTransactions prepared,
      ReaderContext context,
      Supplier<BinlogPlace> place) {
    this.prepared = prepared;
    this.streams = streams;
    this.transaction = transaction;
    this.context = context;
    this.place = place;
    this.graph = new KeyGraph(context.fold(), this::isWatched);
    for (SealedTable table : streams.tables()) {
      table.streams.stream().filter(stream -> !stream.lineage.isEmpty()).forEach(watching::add);
    }
    watching.forEach(stream -> graph.adopt(stream.lineage));
    this.active = !context.logsCascades() || !watching.isEmpty();
  }

  /**
   * Takes the lineage of a stream that has just started, as it was read under its tables' locks.
   */
  void adopt(Stream stream, Lineage lineage, Outcome out) {
    if (!lineage.isEmpty() && stream.lineage.isEmpty()) {
      Set<TableName> names =
          lineage.tables().stream()
              .map(Lineage.Table::name)
              .map(context.fold())
              .collect(Collectors.toSet());
      prepared.spread(
          name -> names.contains(context.fold().apply(name)), stream.schema().name(), out);
    }
    graph.adopt(lineage);
    settledVersion = -1;
  }

  /** Follows any statement that is not part of a transaction's frame. */
  void follow(StatementAnalyzer analyzer, QueryEvent event) {
    if (active) {
      for (KeyChange change : analyzer.keyChanges(event, graph::schemaOf)) {
        graph.apply(change);
        settledVersion = -1;
      }
      nextAsk = System.nanoTime(); // It may be a GRANT.
    }
  }

  boolean includes(TableName table) {
    settle();
    return anyIsParent || parents.contains(context.fold().apply(table));
  }

  /** Takes deletes or updates of a table that it {@link #includes}. */
  void rows(TableName table, byte[] tableMap, Event event, ChangeKind kind) {
    Watch watch = watch(table);
    if (!(kind == ChangeKind.DELETE ? watch.deletes() : watch.updates())) {
      return;
    }
    if (watch.exact().isContradictedBy(tableMap)) {
      graph.distrust(table);
      settledVersion = -1;
    } else if (inDoubt && System.nanoTime() - nextAsk >= 0) {
      nextAsk = System.nanoTime() + ASK_AGAIN_AFTER.toNanos();
      graph.askAgain();
      settledVersion = -1;
    }
    watch = watch(table);
    String unread = "The rows of " + table + " do not fit what is known of it.";
    if (watch.exact().isContradictedBy(tableMap)) {
      watch.exact().takeUnread(kind, unread);
    } else {
      watch.exact().take(event, kind);
    }
    watch.vague().takeUnread(kind, unread);
  }

  /** Drafts a frame for each stream whose lineage has changed. */
  void endTransaction(Outcome out) {
    settle();
    if (!unstored.isEmpty()) {
      unstored.stream()
          .filter(stream -> stream.table() != null)
          .forEach(stream -> streams.restate(stream, out));
      unstored.clear();
    }
  }

  private void settle() {
    if (!active || settledVersion == streams.version()) {
      return;
    }
    if (!checked) {
      findUnwatched();
    }
    Map<Stream, Lineage> now = new LinkedHashMap<>();
    watching.forEach(stream -> now.put(stream, Lineage.NONE));
    graph
        .settle(this::lookUp)
        .forEach(
            (name, lineage) ->
                Objects.requireNonNull(streams.table(name))
                    .streams
                    .forEach(stream -> now.put(stream, lineage)));
    watching.clear();
    parents.clear();
    watches.clear();
    anyIsParent = false;
    inDoubt = false;
    now.forEach(this::assign);
    settledVersion = streams.version();
  }

  /** A table that was subscribed while the source logged cascades has no lineage. */
  private void findUnwatched() {
    if (!context.logsCascades() && !streams.tables().isEmpty()) {
      context.catalog().cascades().stream()
          .map(SourceCatalog.Cascade::child)
          .distinct()
          .filter(name -> isWatched(name) && graph.find(name) == null)
          .map(this::lookUp)
          .filter(table -> table.keys() == Lineage.Keys.EXACT)
          .forEach(table -> graph.adopt(new Lineage(List.of(table))));
    }
    checked = true;
  }

  private void assign(Stream stream, Lineage lineage) {
    if (!lineage.equals(stream.lineage)) {
      stream.lineage = lineage;
      unstored.add(stream);
    }
    for (Lineage.Table table : lineage.tables()) {
      watching.add(stream);
      anyIsParent |= table.keys() == Lineage.Keys.UNKNOWN;
      inDoubt |= table.keys() != Lineage.Keys.EXACT;
      for (ForeignKey key : table.cascades()) {
        parents.add(context.fold().apply(key.parent()));
        inDoubt |= graph.schemaOf(key.parent()) == null;
      }
    }
  }

  private Watch watch(TableName table) {
    settle();
    return watches.computeIfAbsent(
        context.fold().apply(table),
        name -> {
          TableSchema schema = graph.schemaOf(name);
          Map<Boolean, List<Stream>> byVagueness =
              watching.stream()
                  .collect(
                      Collectors.partitioningBy(stream -> isVague(stream.lineage, name, schema)));
          ParentRows exact =
              new ParentRows(
                  table,
                  schema,
                  Objects.requireNonNull(byVagueness.get(false)),
                  context.fold(),
                  transaction);
          ParentRows vague =
              new ParentRows(
                  table,
                  null,
                  Objects.requireNonNull(byVagueness.get(true)),
                  context.fold(),
                  transaction);
          Predicate<ChangeKind> matters = kind -> exact.matters(kind) || vague.matters(kind);
          return new Watch(
              exact, vague, matters.test(ChangeKind.DELETE), matters.test(ChangeKind.UPDATE));
        });
  }

  /** Says whether a lineage may depend on columns of a table that it cannot name. */
  private boolean isVague(Lineage lineage, TableName parent, @Nullable TableSchema schema) {
    return lineage.tables().stream().anyMatch(table -> table.keys() == Lineage.Keys.UNKNOWN)
        || lineage.tables().stream()
            .flatMap(table -> table.cascades().stream())
            .filter(key -> context.fold().apply(key.parent()).equals(parent))
            .map(ForeignKey::parentColumns)
            .anyMatch(
                columns ->
                    schema == null
                        || columns.isEmpty()
                        || columns.stream().anyMatch(name -> schema.indexOf(name) < 0));
  }

  private Lineage.Table lookUp(TableName name) {
    Lineage.Table found = context.catalog().keysOf(name, place.get());
    return found.schema() == null && streams.isKnown(name)
        ? found.withSchema(streams.find(name))
        : found;
  }

  private boolean isWatched(TableName name) {
    SealedTable table = streams.table(name);
    return table != null
        && table.streams.stream()
            .flatMap(stream -> stream.subscribers.stream())
            .anyMatch(subscriber -> !subscriber.request.acceptsUnloggedCascades());
  }
}
