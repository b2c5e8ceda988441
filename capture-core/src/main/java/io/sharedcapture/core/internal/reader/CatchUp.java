package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.Event;
import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.core.internal.binlog.EventHandler;
import io.sharedcapture.core.internal.binlog.EventType;
import io.sharedcapture.core.internal.binlog.GtidEvent;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.statement.QueryEvent;
import io.sharedcapture.core.internal.statement.StatementAnalyzer;
import io.sharedcapture.core.internal.statement.XaStep;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.state.Root;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;

/**
 * Reads the binlog for parked streams, through an assembler of their own, until it stands where the
 * main reader does. It gives that assembler only what the streams lack.
 */
public final class CatchUp implements EventHandler {

  /** Whoever runs it. */
  public interface Host {

    /**
     * Says that changes of some bytes are on their way to the store, which will then show a point.
     */
    void sending(ResumePoint point, long bytes);

    /** Returns how many more bytes the log should be sent at once, which is at least one. */
    long room();

    /** Returns once the main reader has done some work and there is room for more, or throws. */
    void await(Future<?> work);

    /**
     * Ends the term, since the streams can be given back. The main reader stands still meanwhile.
     */
    void arrived(Regroup.Join join);
  }

  /** It has read as far as it can by its route. */
  public static final class HaltException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient Set<String> xids;

    HaltException(Set<String> xids) {
      super(null, null, false, false);
      this.xids = xids;
    }

    /** Returns the XA transactions whose PREPARE the next route must look for. */
    public Set<String> xids() {
      return xids;
    }
  }

  private final Route route;
  private final Relay relay;
  private final Assembler assembler;
  private final GtidSet hadGtids;

  /** The end of the last event, which is where the next one begins. */
  private BinlogPlace place;

  private boolean beforeFrom;
  private boolean passingOver;
  private boolean metNewGtid;

  /** The events of this transaction that Debezium has delivered; below 0 once it is past them. */
  private long eventsDelivered = -1;

  /**
   * Creates a reader for parked streams.
   *
   * @param context its own, since a catalog follows one place
   */
  public CatchUp(
      MainReader main,
      Root root,
      List<LogState.Stream> streams,
      Route route,
      String serverUuid,
      ReaderContext context,
      Host host) {
    ResumePoint from = route.from().point();
    this.route = route;
    this.hadGtids = GtidSet.parse(from.gtids());
    this.place = route.dump().place();
    this.beforeFrom = route.serverEnd() == null && !route.prepares().isEmpty();
    this.relay = new Relay(main, streams, route, serverUuid, context.limits(), host);
    List<Prepared> empty =
        route.delivered().stream()
            .map(xid -> new Prepared(xid, 0, List.of(), List.of(), false))
            .toList();
    this.assembler = new Assembler(new LogState(root, from, streams, empty), context, relay);
    relay.attach(assembler);
  }

  /** Gives up what it has staged. Call it once no more events come. */
  public void abandon() {
    relay.abandon();
  }

  @Override
  public void resumed(EventEnd at) {
    place = at.place();
    assembler.resumed(at);
    if (!beforeFrom) {
      if (route.loss() != null) {
        assembler.lose(route.loss());
      }
      relay.reach(at);
    }
  }

  @Override
  public void idle() {
    assembler.idle();
  }

  @Override
  public boolean needsWhole(Event start) {
    return !passingOver && assembler.needsWhole(start);
  }

  @Override
  public void handle(Event event) {
    int type = event.type();
    if (type == EventType.GTID
        || type == EventType.ANONYMOUS_GTID
        || type == EventType.GTID_TAGGED) {
      begin(GtidEvent.read(event));
      if (!passingOver) {
        assembler.handle(event);
      }
      return;
    } else if (type == EventType.PREVIOUS_GTIDS) {
      passingOver = beforeFrom;
      relay.rereading(false);
    }
    if (passingOver) {
      return;
    } else if (type == EventType.QUERY) {
      requirePrepare(event);
    }
    long delivered = eventsDelivered--;
    if (delivered == 0 && Assembler.isRows(type)) {
      assembler.takeRows(event, Objects.requireNonNull(route.from().takeover()).rows());
    } else if (delivered < 0 || !Assembler.isRows(type)) {
      assembler.handle(event);
    }
  }

  @Override
  public void passed(EventEnd end) {
    place = end.place();
    if (!passingOver) {
      assembler.passed(end);
    }
    if (beforeFrom
        ? place.hasReached(route.from().point().place())
        : place.equals(route.serverEnd())) {
      beforeFrom = false;
      relay.reach(end);
    }
  }

  private void begin(GtidEvent gtid) {
    boolean anonymous = gtid.number() == 0;
    boolean had = beforeFrom;
    if (route.serverEnd() != null) {
      had = anonymous ? !metNewGtid : hadGtids.contains(gtid.origin(), gtid.number());
      metNewGtid |= !had;
    }
    passingOver = had && !route.prepares().contains(place);
    relay.rereading(had);
    ParkedPlace.Takeover takeover = route.from().takeover();
    eventsDelivered =
        takeover != null
                && takeover
                    .partial()
                    .equals(anonymous ? place.toString() : gtid.origin() + ":" + gtid.number())
            ? takeover.events()
            : -1;
  }

  private void requirePrepare(Event query) {
    if (query.whole() && !StatementAnalyzer.isBegin(query.body(), query.length())) {
      XaStep.of(QueryEvent.parse(query))
          .filter(step -> step.verb() == XaStep.Verb.COMMIT)
          .map(XaStep::xid)
          .filter(xid -> !assembler.prepared().has(xid) && !route.unfindable().contains(xid))
          .ifPresent(relay::lookBackFor);
    }
  }
}
