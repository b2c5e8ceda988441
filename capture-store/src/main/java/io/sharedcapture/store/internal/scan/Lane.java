package io.sharedcapture.store.internal.scan;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.frame.Gap;
import io.sharedcapture.store.internal.frame.GroupReader;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Bookmark.Owed;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One subscription's way through its stream: checked frames go in, changes and events come out. */
final class Lane {
  /** A frame whose digest and link have been checked, with the schema in force before it. */
  record Checked(Frame frame, byte @Nullable [] piece, RowLayout layout) {}

  private final Registration subscription;
  private final Set<Long> skips;
  private final Mending mending;
  private final ArrayDeque<Checked> queue = new ArrayDeque<>(2);
  private List<Forks.Leg> path;
  private FrameRef fetched;
  private @Nullable Problem fault;

  /** The place before the frame that is open, or the present place if none is. */
  private Bookmark place;

  private @Nullable GroupReader open;
  private long position;
  private long changes;

  /** Whether the load that is owed has a loss on record, which stands for any later ones. */
  private boolean lossRecorded;

  Lane(LogScan.Start from) {
    Bookmark start = from.cursor();
    this.subscription = from.subscription();
    this.skips = from.skips();
    this.mending = from.mending().of(subscription);
    this.path = List.of(new Forks.Leg(subscription.range().stream(), Long.MAX_VALUE));
    this.fetched = start.frame();
    this.place = start;
    this.position = start.position();
    this.changes = start.changes();
  }

  Registration subscription() {
    return subscription;
  }

  /** Returns the stream in which its path ends. */
  long stream() {
    return path.get(path.size() - 1).stream();
  }

  List<Forks.Leg> path() {
    return path;
  }

  void follow(List<Forks.Leg> legs) {
    path = legs;
  }

  /** Returns the stream in which it goes on after a frame. */
  long streamAfter(long frame) {
    int leg = 0;
    while (path.get(leg).upTo() <= frame) {
      leg++;
    }
    return path.get(leg).stream();
  }

  /** Returns the last frame that was queued, which the next one must name as its previous. */
  FrameRef fetched() {
    return fetched;
  }

  void fetchAfter(FrameRef frame) {
    fetched = frame;
  }

  boolean wantsFrames() {
    return fault == null && !place.ended();
  }

  void add(Checked frame) {
    queue.add(frame);
    fetched = frame.frame().link().ref();
  }

  /** Makes the lane halt once its queue is drained. */
  void fail(Problem problem) {
    fault = fault == null ? problem : fault;
  }

  boolean isEmpty() {
    return place.ended() || (queue.isEmpty() && fault == null);
  }

  /** Returns the position of what comes next, or a bound below it while its frame is unopened. */
  long nextPosition() {
    if (open != null) {
      return open.position();
    }
    return queue.isEmpty() ? position + 1 : Math.max(position + 1, front().firstPosition());
  }

  /** Returns the transaction of the next change, or null if no frame of changes is open. */
  @Nullable Commit nextCommit() {
    return open == null ? null : open.commit();
  }

  /** Returns whether the next change is of this transaction. */
  boolean isIn(Commit transaction) {
    return open != null && open.commit().firstPosition() == transaction.firstPosition();
  }

  int nextSize() {
    return Objects.requireNonNull(open).size();
  }

  /** Returns whether {@link #enter} may yield a step of its own. */
  boolean facesEvent() {
    if (queue.isEmpty()) {
      return true;
    }
    return switch (front().kind()) {
      case GROUP, SNAPSHOT -> false;
      case BARRIER -> front().subscription() == subscription.id();
      case SCHEMA -> !onlySeals(queue.getFirst().frame());
      case GAP, ACK -> true;
    };
  }

  /**
   * Opens the next frame of changes, passes a frame that is not for this lane, or yields a step.
   */
  Optional<Step> enter() {
    if (queue.isEmpty()) {
      return Optional.of(new Step.Halt(subscription.id(), Objects.requireNonNull(fault)));
    }
    try {
      return enter(queue.getFirst());
    } catch (MalformedBytesException e) {
      undecodable(e);
      return Optional.empty();
    }
  }

  /**
   * Returns whether the open frame has a cascade next, and the subscription is to be told of it.
   */
  boolean facesCascade() {
    return open != null
        && open.isCascade()
        && !subscription.request().acceptsUnloggedCascades()
        && !skips.contains(open.position());
  }

  /** Adds the open frame's next change or cascade to its list, unless it is left out. */
  void take(List<Change> taken, List<TableEvent.Cascaded> cascades) {
    GroupReader reader = Objects.requireNonNull(open);
    try {
      if (facesCascade()) {
        cascades.add(reader.cascade(subscription.name(), place.loading()));
      } else if (!reader.isCascade() && (skips.isEmpty() || !skips.contains(reader.position()))) {
        taken.add(reader.change(subscription.name(), place.loading()));
      }
      position = reader.position();
      changes += front().kind() == FrameKind.GROUP ? 1 : 0;
      if (!reader.next()) {
        pass();
      }
    } catch (MalformedBytesException e) {
      undecodable(e);
    }
  }

  Bookmark bookmark() {
    if (position == place.position()) {
      return place;
    }
    FrameRef frame = queue.getFirst().frame().link().ref();
    return new Bookmark(
        subscription.id(),
        place.generation(),
        frame,
        position,
        false,
        changes,
        place.loading(),
        false,
        place.owed());
  }

  private Optional<Step> enter(Checked next) {
    FrameHeader header = next.frame().header();
    if (header.subscription() != 0 && header.subscription() != subscription.id()) {
      pass();
      return Optional.empty();
    }
    return switch (header.kind()) {
      case GROUP, SNAPSHOT -> openRows(next);
      case SCHEMA -> passSchema(SchemaSeal.read(next.frame().content()), next.layout().schema());
      case BARRIER -> passBarrier(Barrier.read(next.frame().content()), next.layout().schema());
      case GAP -> passGap(Gap.read(next.frame().content()), next.layout().schema());
      case ACK -> throw new MalformedBytesException("an ACK is in a table's stream");
    };
  }

  private Optional<Step> openRows(Checked next) {
    GroupReader reader = new GroupReader(next.frame(), next.piece(), next.layout());
    while (reader.next()) {
      if (reader.position() > position) {
        open = reader;
        return Optional.empty();
      }
    }
    pass();
    return Optional.empty();
  }

  private Optional<Step> passSchema(SchemaSeal seal, TableSchema before) {
    pass();
    String name = subscription.name();
    return switch (seal.cause()) {
      case SEALED, UNKNOWN -> Optional.empty();
      case ALTERED ->
          event(new TableEvent.Altered(name, seal.selected(), position, before, seal.origins()));
      case TRUNCATED -> event(new TableEvent.Truncated(name, seal.selected(), position));
      case DROPPED -> event(new TableEvent.Dropped(name, seal.selected(), position));
    };
  }

  /** Yields {@code Stale} at the frame's first position, and what follows from it at the second. */
  private Optional<Step> passGap(Gap gap, TableSchema before) {
    long first = front().firstPosition();
    long second = front().lastPosition();
    boolean lost = gap.kind() == Gap.Kind.LOST_CHANGES;
    boolean unrecorded = lost && position < first && !skips.contains(first);
    boolean reloaded = lost && subscription.generation() > place.generation();
    if (gap.kind() == Gap.Kind.FINAL
        || (unrecorded && !reloaded && mending != Mending.ALSO_LOST_CHANGES)) {
      return Optional.of(new Step.Halt(subscription.id(), gap.problem(), lost));
    }
    String name = subscription.name();
    Gap.Redefinition change = gap.change();
    TableSchema schema = change == null ? before : change.schema();
    List<TableEvent> altered =
        change == null
            ? List.of()
            : List.of(
                new TableEvent.Altered(
                    name, schema, second, before, change.origins(), change.zone()));
    boolean loads = reloaded || mending.loadsAfter(gap.kind());
    boolean onlyNew = gap.kind() == Gap.Kind.NEW_COLUMNS;
    if (gap.kind() == Gap.Kind.CONVERTED) {
      pass();
      return altered.stream().findFirst().flatMap(this::event);
    } else if (position >= first) {
      pass(reloaded ? Owed.RESTART : loads ? Owed.ROWS : place.owed());
      return (loads
              ? Optional.<TableEvent>of(
                  new TableEvent.LoadBegan(
                      name, schema, second, !onlyNew, change == null ? Map.of() : change.origins()))
              : altered.stream().findFirst())
          .map(event -> new Step.Event(event, place, List.of(), null));
    } else if (loads && change == null && place.owed().isBegun() && (!unrecorded || lossRecorded)) {
      pass(Owed.RESTART); // Or a run of logged statements would begin a load for each.
      return Optional.empty();
    }
    position = first;
    lossRecorded |= unrecorded;
    if (!loads && change == null) {
      pass();
    }
    TableEvent stale =
        new TableEvent.Stale(name, schema, first, gap.problem().detail(), onlyNew, loads);
    List<TableEvent> judged =
        lost ? altered : Stream.concat(Stream.of(stale), altered.stream()).toList();
    return Optional.of(
        new Step.Event(stale, bookmark(), judged, unrecorded ? gap.problem() : null));
  }

  private Optional<Step> passBarrier(Barrier barrier, TableSchema schema) {
    boolean reload = barrier.generation() > place.generation();
    boolean stops = barrier.kind() == Barrier.Kind.STOP;
    Owed owed = place.owed();
    pass(
        barrier.generation(),
        stops ? place.loading() : barrier.kind() == Barrier.Kind.START_LOAD,
        stops,
        barrier.kind() == Barrier.Kind.LOADED ? owed : Owed.NOTHING);
    lossRecorded = false;
    String name = subscription.name();
    return switch (barrier.kind()) {
      case START -> event(new TableEvent.Started(name, schema, position));
      case START_LOAD ->
          owed == Owed.ROWS
              ? Optional.empty()
              : event(new TableEvent.LoadBegan(name, schema, position, reload));
      case LOADED ->
          owed.isBegun()
              ? Optional.empty()
              : event(new TableEvent.LoadEnded(name, schema, position));
      case STOP -> Optional.empty();
    };
  }

  private Optional<Step> event(TableEvent event) {
    return Optional.of(new Step.Event(event, place, List.of(event), null));
  }

  private void pass() {
    pass(place.owed());
  }

  private void pass(Owed owed) {
    pass(place.generation(), place.loading(), false, owed);
  }

  private void pass(int generation, boolean loading, boolean ended, Owed owed) {
    place =
        Bookmark.after(
                queue.removeFirst().frame().link(), subscription.id(), generation, loading, ended)
            .owing(owed);
    position = place.position();
    changes = place.changes();
    open = null;
  }

  private void undecodable(MalformedBytesException e) {
    fault =
        Problems.damage(
            "Frame " + front().number() + " cannot be decoded: " + e.getMessage() + ".");
    place = bookmark();
    queue.clear();
    open = null;
  }

  /** Every start on the stream writes such a frame, and it is passed without a step of its own. */
  private static boolean onlySeals(Frame schema) {
    try {
      SchemaSeal.Cause cause = SchemaSeal.readCause(schema.content());
      return cause == SchemaSeal.Cause.SEALED || cause == SchemaSeal.Cause.UNKNOWN;
    } catch (MalformedBytesException reportedOnEntering) {
      return false;
    }
  }

  private FrameHeader front() {
    return queue.getFirst().frame().header();
  }
}
