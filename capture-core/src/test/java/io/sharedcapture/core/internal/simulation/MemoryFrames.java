package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.storage.FrameTable;
import io.sharedcapture.values.internal.bytes.Digest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The frames, without those that are hidden. */
record MemoryFrames(MemoryRows rows, Set<Long> hidden, Random pages, Branch.Counts reached)
    implements FrameTable {
  /** Often fills the page up with another stream's links, so that pages end anywhere. */
  @Override
  public List<Link> linksAfter(long number, int limit) {
    int count = pages.nextInt(4) == 0 ? limit : 2 + pages.nextInt(8);
    List<Link> links = new ArrayList<>(after(number).limit(count).toList());
    if (links.size() == count && count < limit) {
      FrameHeader last = links.get(count - 2).header();
      FrameHeader filler =
          new FrameHeader(
              last.number(),
              -1,
              FrameKind.GROUP,
              last.previous(),
              0,
              0,
              last.firstPosition(),
              last.lastPosition(),
              0,
              0,
              0,
              null);
      links.addAll(count - 1, Collections.nCopies(limit - count, new Link(filler, Digest.zero())));
      reached.add(Branch.PAGE_ENDS_BEFORE_THE_HEAD);
    }
    return links;
  }

  @Override
  public List<Link> linksOf(long stream, long after, long upTo, int limit) {
    return after(after)
        .takeWhile(link -> link.number() <= upTo)
        .filter(link -> link.header().stream() == stream)
        .limit(limit)
        .toList();
  }

  @Override
  public Map<Long, Link> links(Collection<Long> numbers) {
    return frames(numbers).values().stream()
        .collect(Collectors.toMap(frame -> frame.link().number(), Frame::link));
  }

  @Override
  public Map<Long, Frame> frames(Collection<Long> numbers) {
    return MemoryRows.select(
        numbers, number -> hidden.contains(number) ? null : rows.frames.get(number));
  }

  @Override
  public long lastNumber() {
    return rows.frames.lastKey();
  }

  @Override
  public List<Entry> entriesAfter(long stream, long number, int limit) {
    return after(0)
        .map(Link::header)
        .filter(
            frame ->
                frame.stream() > stream || (frame.stream() == stream && frame.number() > number))
        .sorted(Comparator.comparingLong(FrameHeader::stream))
        .limit(limit)
        .map(
            frame ->
                new Entry(
                    frame.stream(),
                    frame.number(),
                    frame.previous().number(),
                    frame.kind() == FrameKind.BARRIER ? frame.subscription() : 0))
        .toList();
  }

  @Override
  public long lastUpTo(long stream, long number) {
    return numbers(stream, 0, frame -> frame.number() <= number).max().orElse(0);
  }

  @Override
  public long lastStoredBefore(long stream, long from, long millis) {
    return numbers(stream, from - 1, frame -> frame.storedAt() < millis).max().orElse(0);
  }

  @Override
  public long firstReaching(long stream, long after, long position) {
    return numbers(stream, after, frame -> frame.lastPosition() >= position).min().orElse(0);
  }

  @Override
  public List<Long> barriersAfter(long stream, long after, long subscription) {
    return numbers(
            stream,
            after,
            frame -> frame.kind() == FrameKind.BARRIER && frame.subscription() == subscription)
        .boxed()
        .toList();
  }

  @Override
  public boolean lacksChunkAfter(long stream, long after, long subscription) {
    return numbers(
            stream,
            after,
            frame ->
                frame.kind() == FrameKind.SNAPSHOT
                    && frame.subscription() == subscription
                    && rows.deletedPieces.contains(frame.piece().id()))
        .findAny()
        .isPresent();
  }

  @Override
  public void insert(List<Frame> frames) {
    for (Frame frame : frames) {
      assertThat(frame.header().firstPosition())
          .as("frames are numbered in the order of their positions")
          .isGreaterThanOrEqualTo(
              rows.frames.isEmpty()
                  ? 0
                  : rows.frames.lastEntry().getValue().header().firstPosition());
      rows.frames.put(frame.link().number(), frame);
    }
  }

  @Override
  public void delete(Collection<Long> numbers) {
    hidden.addAll(numbers);
  }

  @Override
  public void deleteOf(long stream, long subscription) {
    delete(numbers(stream, 0, frame -> frame.subscription() == subscription).boxed().toList());
  }

  @Override
  public void deleteStream(long stream) {
    delete(numbers(stream, 0, frame -> true).boxed().toList());
  }

  LongStream numbers(long stream, long after, Predicate<FrameHeader> where) {
    return after(after)
        .map(Link::header)
        .filter(frame -> frame.stream() == stream && where.test(frame))
        .mapToLong(FrameHeader::number);
  }

  private Stream<Link> after(long number) {
    return rows.frames.tailMap(number, false).values().stream()
        .map(Frame::link)
        .filter(link -> !hidden.contains(link.number()));
  }
}
