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
import io.sharedcapture.store.internal.frame.GroupReader;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import io.sharedcapture.values.internal.row.RowLayout;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One subscription's way through its stream: checked frames go in, changes and events come out. */
final class Lane {
  /** A frame whose digest and link have been checked, with the schema in force before it. */
  record Checked(Frame frame, byte @Nullable [] piece, RowLayout layout) {}

  private final Registration subscription;
  private final Set<Long> skips;
  private final ArrayDeque<Checked> queue = new ArrayDeque<>(2);
  private FrameRef fetched;
  private @Nullable Problem fault;

  /** The place before the frame that is open, or the present place if none is. */
  private Bookmark place;

  private @Nullable GroupReader open;
  private long position;
  private long changes;

  Lane(Registration subscription, Bookmark start, Set<Long> skips) {
    this.subscription = subscription;
    this.skips = skips;
    this.fetched = start.frame();
    this.place = start;
    this.position = start.position();
    this.changes = start.changes();
  }

  Registration subscription() {
    return subscription;
  }

  long stream() {
    return subscription.range().stream();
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
        false);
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
      case GAP ->
          Optional.of(new Step.Halt(subscription.id(), Problems.read(next.frame().content())));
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
      case SEALED -> Optional.empty();
      case ALTERED ->
          event(new TableEvent.Altered(name, seal.selected(), position, before, seal.origins()));
      case TRUNCATED -> event(new TableEvent.Truncated(name, seal.selected(), position));
      case DROPPED -> event(new TableEvent.Dropped(name, seal.selected(), position));
    };
  }

  private Optional<Step> passBarrier(Barrier barrier, TableSchema schema) {
    boolean reload = barrier.generation() > place.generation();
    boolean stops = barrier.kind() == Barrier.Kind.STOP;
    pass(
        barrier.generation(),
        stops ? place.loading() : barrier.kind() == Barrier.Kind.START_LOAD,
        stops);
    String name = subscription.name();
    return switch (barrier.kind()) {
      case START -> event(new TableEvent.Started(name, schema, position));
      case START_LOAD -> event(new TableEvent.LoadBegan(name, schema, position, reload));
      case LOADED -> event(new TableEvent.LoadEnded(name, schema, position));
      case STOP -> Optional.empty();
    };
  }

  private Optional<Step> event(TableEvent event) {
    return Optional.of(new Step.Event(event, place));
  }

  private void pass() {
    pass(place.generation(), place.loading(), false);
  }

  private void pass(int generation, boolean loading, boolean ended) {
    place =
        Bookmark.after(
            queue.removeFirst().frame().link(), subscription.id(), generation, loading, ended);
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
      return SchemaSeal.readCause(schema.content()) == SchemaSeal.Cause.SEALED;
    } catch (MalformedBytesException reportedOnEntering) {
      return false;
    }
  }

  private FrameHeader front() {
    return queue.getFirst().frame().header();
  }
}
