package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.Link;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The frames. Queries for links leave the payloads unread. */
public interface FrameTable {
  /** A frame as the index has it. {@code barrierOf} is the subscription of a BARRIER, else 0. */
  record Entry(long stream, long number, long previous, long barrierOf) {}

  /** Returns the next links of all streams. */
  List<Link> linksAfter(long number, int limit);

  /** Returns the next links of one stream, in the range (after, upTo]. */
  List<Link> linksOf(long stream, long after, long upTo, int limit);

  Map<Long, Link> links(Collection<Long> numbers);

  /** Returns the highest number of any frame, or 0. */
  long lastNumber();

  Map<Long, Frame> frames(Collection<Long> numbers);

  /** Returns the next entries of the index of frames, by stream and then by number. */
  List<Entry> entriesAfter(long stream, long number, int limit);

  /** Returns the number of a stream's last frame up to a number, or 0. */
  long lastUpTo(long stream, long number);

  /**
   * Returns the number of a stream's last frame from a number on that was stored before a time, or
   * 0.
   */
  long lastStoredBefore(long stream, long from, long millis);

  /** Returns the number of a stream's first frame after a number that reaches a position, or 0. */
  long firstReaching(long stream, long after, long position);

  /** Returns the numbers of a subscription's BARRIER frames after a number, in order. */
  List<Long> barriersAfter(long stream, long after, long subscription);

  /** Returns whether one of a subscription's SNAPSHOT frames after a number has lost its rows. */
  boolean lacksChunkAfter(long stream, long after, long subscription);

  /** Deletes the frames of a stream that belong to one subscription. */
  void deleteOf(long stream, long subscription);

  void insert(List<Frame> frames);

  void delete(Collection<Long> numbers);

  /** Deletes a stream's frames with their pieces, in steps that each end within the timeout. */
  void deleteStream(long stream);

  default Optional<Link> link(long number) {
    return Optional.ofNullable(links(List.of(number)).get(number));
  }
}
