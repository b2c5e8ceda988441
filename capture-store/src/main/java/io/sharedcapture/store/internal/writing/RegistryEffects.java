package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.StartOverException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What one commit's frames do to the subscriptions.
 *
 * @param firstCursors where consumers of the subscriptions that start here begin
 */
record RegistryEffects(Collection<Registration> changed, List<Bookmark> firstCursors) {

  /**
   * Applies the frames in order.
   *
   * @param concerned the rows that the frames name, and those on streams that get a gap
   * @throws StartOverException if a boundary's intent is no longer pending
   */
  public static RegistryEffects of(
      Collection<Registration> concerned, List<Draft> drafts, List<Frame> frames) {
    Map<Long, Registration> rows = new HashMap<>();
    Map<Long, List<Long>> idsByStream = new HashMap<>();
    for (Registration row : concerned) {
      rows.put(row.id(), row);
      idsByStream.computeIfAbsent(row.range().stream(), stream -> new ArrayList<>(1)).add(row.id());
    }
    List<Bookmark> firstCursors = new ArrayList<>();
    for (int i = 0; i < drafts.size(); i++) {
      Draft.Content content = drafts.get(i).content();
      FrameHeader frame = frames.get(i).header();
      if (content instanceof Draft.Suspension || content instanceof Draft.Pause) {
        for (long id : idsByStream.getOrDefault(frame.stream(), List.of())) {
          rows.computeIfPresent(
              id,
              (same, row) ->
                  row.isCapturing() && row.range().stream() == frame.stream()
                      ? interrupted(row, content)
                      : row);
        }
      } else if (content instanceof Draft.Chunk chunk) {
        Registration row = named(rows, frame);
        rows.put(row.id(), row.loadedUpTo(chunk.resumeToken(), chunk.rows()));
      } else if (content instanceof Draft.Boundary boundary) {
        Registration row = pass(named(rows, frame), boundary.barrier(), frame);
        rows.put(row.id(), row);
        if (row.range().startFrame() == frame.number()) {
          firstCursors.add(Bookmark.before(frame, row.generation()));
          idsByStream.computeIfAbsent(frame.stream(), stream -> new ArrayList<>(1)).add(row.id());
        }
      }
    }
    return new RegistryEffects(rows.values(), firstCursors);
  }

  private static Registration interrupted(Registration row, Draft.Content content) {
    return content instanceof Draft.Suspension gap
        ? row.suspended(gap.problem())
        : row.pausedBy(((Draft.Pause) content).cause());
  }

  private static Registration pass(Registration row, Barrier barrier, FrameHeader frame) {
    if (barrier.kind() == Barrier.Kind.LOADED) {
      return row.phase() == Registration.Phase.LOADING ? row.passing(barrier, frame) : row;
    }
    if (!row.awaits(barrier.operation())
        && !(barrier.kind() == Barrier.Kind.STOP && row.isEnding())) {
      throw new StartOverException("the request for " + row.name() + " was withdrawn");
    }
    return row.passing(barrier, frame);
  }

  private static Registration named(Map<Long, Registration> rows, FrameHeader frame) {
    Registration row = rows.get(frame.subscription());
    if (row == null) {
      throw new StartOverException("subscription " + frame.subscription() + " is gone");
    }
    return row;
  }
}
