package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.Event;
import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.core.internal.binlog.EventHandler;
import io.sharedcapture.core.internal.binlog.EventType;
import io.sharedcapture.core.internal.binlog.GtidEvent;
import io.sharedcapture.core.internal.load.Windows;
import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.core.internal.statement.QueryEvent;
import io.sharedcapture.core.internal.statement.Statement;
import io.sharedcapture.core.internal.statement.StatementAnalyzer;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns events into whole transactions. Nothing of a transaction takes effect before the event that
 * ends it has passed its checksum, and then all of it goes to the outbox with the new resume point.
 */
public final class Assembler implements EventHandler {
  /** How the transaction ends, once its last event has been seen. */
  private enum Ending {
    NOT_YET,
    COMMIT,
    ROLLBACK,
    XA_PREPARE,
    XA_COMMIT,
    XA_ROLLBACK
  }

  private final ReaderContext context;
  private final Outlet outbox;
  private final Streams streams;
  private final OpenTransaction transaction;
  private final Parents parents;
  private final RowEvents rows;
  private final PreparedTransactions prepared;
  private final Agenda agenda;
  private final Boundaries boundaries;
  private final StatementAnalyzer analyzer;
  private final Outcome out;
  private final Queue<Long> dropped = new ConcurrentLinkedQueue<>();
  private final List<Effect.OnTable> schemaChanges = new ArrayList<>();

  private Consumer<Set<String>> definitions = databases -> {};
  private @Nullable GtidEvent gtid;
  private @Nullable GtidEvent lastGtid;
  private String gtidOrigin = "";
  private @Nullable Origin origin;
  private boolean explicit;
  private boolean isDdl;
  private @Nullable String xid;
  private Ending ending = Ending.NOT_YET;
  private boolean fileBegan;
  private String passedFile = "";
  private long passedOffset;

  public Assembler(LogState state, ReaderContext context, Outbox outbox) {
    this(state, context, (Outlet) outbox);
  }

  Assembler(LogState state, ReaderContext context, Outlet outbox) {
    this.context = context;
    this.outbox = outbox;
    this.streams = new Streams(state.streams(), context.fold(), context.loads());
    this.transaction = new OpenTransaction(outbox, context.limits());
    this.prepared = new PreparedTransactions(state.prepared());
    this.parents =
        new Parents(
            streams,
            transaction,
            prepared,
            context,
            () -> new BinlogPlace(passedFile, passedOffset));
    this.rows = new RowEvents(streams, transaction, parents);

    this.analyzer = new StatementAnalyzer(streams, context.catalog());
    this.out = new Outcome(state.root().headPosition());
    this.agenda = new Agenda(out, end -> publish(null, end));
    this.boundaries =
        new Boundaries(agenda, streams, parents, context.registry(), outbox::readSoFar);
  }

  public Boundaries boundaries() {
    return boundaries;
  }

  public Windows windows() {
    return new LoadWindows(agenda, streams, context.loads(), outbox);
  }

  /** Stops capturing for a subscription, from the next transaction on. Any thread may call this. */
  public void dropped(long subscription) {
    dropped.add(subscription);
  }

  /** Has each statement outside a transaction reported, as {@link QueryEvent#databases}. */
  public void tellOfDefinitions(Consumer<Set<String>> listener) {
    definitions = listener;
  }

  @Override
  public void resumed(EventEnd at) {
    passedFile = at.file();
    passedOffset = at.offset();
    context.resumed().run();
    agenda.leave(at);
  }

  @Override
  public void idle() {
    if (origin == null) {
      agenda.enter();
      forgetDropped();
      outbox.idle();
      agenda.leave(agenda.at());
    }
  }

  @Override
  public boolean needsWhole(Event start) {
    return isRows(start.type())
        ? rows.isWanted(start)
        : start.type() == EventType.QUERY || start.type() == EventType.TABLE_MAP;
  }

  @Override
  public void handle(Event event) {
    agenda.enter();
    if (ending != Ending.NOT_YET) {
      throw new MalformedBytesException("a compressed transaction goes on after its end");
    } else if (isRows(event.type())) {
      takeRows(event, 0);
      return;
    }
    switch (event.type()) {
      case EventType.GTID, EventType.ANONYMOUS_GTID, EventType.GTID_TAGGED ->
          begin(GtidEvent.read(event));
      case EventType.QUERY, EventType.EXECUTE_LOAD_QUERY -> query(event);
      case EventType.TABLE_MAP -> rows.map(event);
      case EventType.XID -> ending = Ending.COMMIT;
      case EventType.XA_PREPARE -> prepare(event.reader());
      case EventType.INCIDENT -> {
        markGapOnAll("The source logged an incident: its binlog lacks some changes.");
        ending = Ending.COMMIT;
      }
      case EventType.PREVIOUS_GTIDS -> fileBegan = true;
      // These carry no change. The context of a logged statement matters no more than the
      // statement.
      case EventType.STOP,
          EventType.INTVAR,
          EventType.RAND,
          EventType.USER_VAR,
          EventType.ROWS_QUERY,
          EventType.BEGIN_LOAD_QUERY,
          EventType.APPEND_BLOCK,
          EventType.DELETE_FILE,
          EventType.IGNORABLE,
          EventType.TRANSACTION_CONTEXT,
          EventType.VIEW_CHANGE -> {}
      default -> {
        if (!event.ignorable()) {
          throw new MalformedBytesException("an event has the unknown type " + event.type());
        }
      }
    }
  }

  @Override
  public void passed(EventEnd end) {
    agenda.enter();
    passedFile = end.file();
    passedOffset = end.offset();
    if (origin == null && (gtid != null || ending != Ending.NOT_YET)) {
      origin = originAt(end);
      outbox.begin(origin);
    }
    if (origin != null && ending != Ending.NOT_YET) {
      finish(origin, end);
    } else if ((fileBegan || end.size() == 0) && origin == null) {
      // A resume point in a new file lets the source purge the old ones, and one at the end of a
      // new
      // server's binlog holds by its place again.
      out.urgent = true;
      publish(null, end);
    }
    fileBegan = false;
    if (origin == null) {
      agenda.leave(end);
    }
  }

  Agenda agenda() {
    return agenda;
  }

  PreparedTransactions prepared() {
    return prepared;
  }

  Streams streams() {
    return streams;
  }

  /** Returns whether a table's rows matter to any of its streams. */
  boolean reads(TableName table) {
    return streams.table(table) != null || parents.includes(table);
  }

  /** Records that all that came before its first event is missing, be it changes or DDL. */
  void lose(String cause) {
    agenda.enter();
    for (SealedTable table : streams.tables()) {
      streams.migrations.apply(
          new Effect.Replaced(table.schema().name(), "a part of the binlog is missing", null), out);
      streams.migrations.lose(table, cause, out);
    }
    streams.migrations.settle(context.catalog(), agenda.at().place(), out);
    publish(null, agenda.at());
    agenda.leave(agenda.at());
  }

  private void publish(@Nullable Origin of, EventEnd end) {
    outbox.add(out, of, end, prepared.count());
    out.clear();
  }

  private void begin(GtidEvent event) {
    if (origin != null) {
      throw new MalformedBytesException("a transaction begins before the last one has ended");
    }
    forgetDropped();
    gtid = event;
  }

  /** Takes a row event, without its first {@code without} changes. */
  void takeRows(Event event, long without) {
    rows.rows(event, xid != null, without);
    if (transaction.stagedBytes() > 0
        && transaction.stagedBytes() + prepared.stagedBytes() > context.limits().stagingBytes()) {
      transaction.markGapOnWritten(
          "A transaction went past the staging limit of "
              + context.limits().stagingBytes()
              + " bytes.");
    }
  }

  private void query(Event event) {
    if (StatementAnalyzer.isBegin(event.body(), event.length())) {
      explicit = true;
      return;
    }
    Statement statement =
        event.whole()
            ? analyzer.analyze(QueryEvent.parse(event), new BinlogPlace(passedFile, passedOffset))
            : new Statement.Effects(
                List.of(new Effect.GapOnAll("A statement is too large to read.")), false);
    if (statement instanceof Statement.Effects effects) {
      if (event.whole()) {
        parents.follow(analyzer, QueryEvent.parse(event));
      }
      effects.effects().forEach(this::note);
      if (!explicit || effects.opensTransaction()) {
        definitions.accept(event.whole() ? QueryEvent.parse(event).databases() : Set.of());
      }
      isDdl |= !explicit;
      explicit |= effects.opensTransaction();
      ending = explicit ? Ending.NOT_YET : Ending.COMMIT;
    } else if (statement instanceof Statement.Begin) {
      explicit = true;
    } else if (statement instanceof Statement.Commit) {
      ending = Ending.COMMIT;
    } else if (statement instanceof Statement.Rollback) {
      ending = Ending.ROLLBACK;
    } else if (statement instanceof Statement.Savepoint savepoint) {
      transaction.savepoint(savepoint.name());
    } else if (statement instanceof Statement.RollbackTo rollback) {
      transaction.rollBackTo(rollback.name());
    } else if (statement instanceof Statement.XaStart start) {
      explicit = true;
      xid = start.xid();
    } else if (statement instanceof Statement.XaCommit commit) {
      xid = commit.xid();
      ending = explicit ? Ending.COMMIT : Ending.XA_COMMIT;
    } else if (statement instanceof Statement.XaRollback rollback) {
      xid = rollback.xid();
      ending = explicit ? Ending.ROLLBACK : Ending.XA_ROLLBACK;
    }
  }

  private void prepare(ByteReader in) {
    boolean onePhase = in.bool();
    int format = (int) in.littleEndian(4);
    long globalLength = in.littleEndian(4);
    long branchLength = in.littleEndian(4);
    xid = Statement.xid(format, in.raw(globalLength), in.raw(branchLength));
    ending = onePhase ? Ending.COMMIT : Ending.XA_PREPARE;
  }

  private void note(Effect effect) {
    if (effect instanceof Effect.GapOnAll all) {
      markGapOnAll(all.cause());

    } else if (effect instanceof Effect.Writes writes) {
      writes.tables().forEach(table -> markGap(table, writes.cause()));
    } else if (effect instanceof Effect.OnTable change) {
      schemaChanges.add(change);
      if (change instanceof Effect.Replaced && !streams.isKnown(change.table())) {
        transaction.creates(streams.table(change.table()));
      }
    }
  }

  private void markGap(TableName name, String cause) {
    transaction.touch(name);
    SealedTable table = streams.table(name);
    if (table != null) {
      transaction.markGap(table, cause);
    }
  }

  private void markGapOnAll(String cause) {
    transaction.touchAny();
    streams.tables().forEach(table -> transaction.markGap(table, cause));
  }

  private void finish(Origin of, EventEnd end) {
    String id = xid == null ? "" : xid;
    out.beginAt(of.micros());
    switch (ending) {
      case ROLLBACK -> transaction.rollBack(streams, out);
      case XA_PREPARE -> transaction.prepare(id, streams, prepared, out);
      case XA_COMMIT -> prepared.commit(id, of, streams, out);
      case XA_ROLLBACK -> prepared.rollBack(id, out);
      case COMMIT, NOT_YET -> transaction.commit(of, streams, out);
    }
    if (isDdl) {
      boundaries.passedDdl(end.place());
    }
    schemaChanges.forEach(change -> streams.migrations.apply(change, out));
    streams.migrations.settle(context.catalog(), end.place(), out);
    parents.endTransaction(out);
    out.quiet = rows.wroteOnlyAStore();
    publish(of, end);
    rows.endTransaction();
    schemaChanges.clear();
    gtid = null;
    origin = null;
    explicit = false;
    isDdl = false;
    xid = null;
    ending = Ending.NOT_YET;
  }

  private Origin originAt(EventEnd first) {
    GtidEvent event = gtid;
    long micros =
        event != null && event.micros() != 0 ? event.micros() : first.seconds() * 1_000_000;
    if (event == null || event.number() == 0) {
      return new Origin(first.file(), first.offset() - first.size(), micros, false);
    }
    if (lastGtid == null || !lastGtid.hasSameOrigin(event)) {
      lastGtid = event;
      gtidOrigin = event.origin();
    }
    return new Origin(gtidOrigin, event.number(), micros, true);
  }

  private void forgetDropped() {
    for (Long subscription; (subscription = dropped.poll()) != null; ) {
      streams.forget(subscription);
    }
  }

  static boolean isRows(int type) {
    return (type >= EventType.WRITE_ROWS && type <= EventType.DELETE_ROWS)
        || (type >= EventType.WRITE_ROWS_V1 && type <= EventType.DELETE_ROWS_V1)
        || type == EventType.PARTIAL_UPDATE_ROWS;
  }
}
