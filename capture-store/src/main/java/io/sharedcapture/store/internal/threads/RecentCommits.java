package io.sharedcapture.store.internal.threads;

import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What this process's reader has just made durable, so that its consumers need not read that back.
 * It is only a shortcut: whatever it lacks, they take from the store.
 */
public final class RecentCommits {
  private static final long MOST_BYTES = Math.min(48 << 20, Heap.roomFor(32));
  private static final Duration KEPT_FOR = Duration.ofSeconds(2);

  /**
   * One commit's frames, of which the last is its ACK.
   *
   * @param pieces the rows of its chunks, by piece. Those that were staged earlier are not here
   */
  public record Stored(Root.Epoch epoch, List<Frame> frames, Map<Long, byte[]> pieces) {
    public FrameHeader last() {
      return frames.get(frames.size() - 1).header();
    }

    public long bytes() {
      long bytes = 0;
      for (Frame frame : frames) {
        ByteWriter unpacked = frame.unpacked();
        bytes += frame.header().size() + (unpacked == null ? 0 : unpacked.array().length);
      }
      return bytes;
    }

    Stored packed() {
      return new Stored(
          epoch,
          frames.stream().map(frame -> new Frame(frame.link(), frame.payload())).toList(),
          pieces);
    }
  }

  private record Entry(Stored commit, long at) {}

  private final NavigableMap<Long, Entry> byFirstFrame = new TreeMap<>();
  private long bytes;

  synchronized void add(Stored whole) {
    Stored commit = whole.bytes() > MOST_BYTES / 3 ? whole.packed() : whole;
    long first = commit.frames().get(0).header().number();
    while (byFirstFrame.ceilingKey(first) != null) {
      dropOldest(); // The store was restored.
    }
    byFirstFrame.put(first, new Entry(commit, System.nanoTime()));
    bytes += commit.bytes();
    trim();
  }

  /** Returns the commit that follows a frame in an epoch, if it is here. */
  public synchronized Optional<Stored> after(Root.Epoch epoch, long frame) {
    trim();
    return Optional.ofNullable(byFirstFrame.get(frame + 1))
        .map(Entry::commit)
        .filter(commit -> commit.epoch().equals(epoch));
  }

  /** Returns whether no later commit than the one that ends with a frame has been announced. */
  public synchronized boolean endsWith(long frame) {
    return !byFirstFrame.isEmpty()
        && byFirstFrame.lastEntry().getValue().commit().last().number() == frame;
  }

  synchronized void clear() {
    byFirstFrame.clear();
    bytes = 0;
  }

  private void trim() {
    long now = System.nanoTime();
    while (!byFirstFrame.isEmpty()
        && (bytes > MOST_BYTES
            || now - byFirstFrame.firstEntry().getValue().at() > KEPT_FOR.toNanos())) {
      dropOldest();
    }
  }

  private void dropOldest() {
    bytes -= byFirstFrame.pollFirstEntry().getValue().commit().bytes();
  }
}
