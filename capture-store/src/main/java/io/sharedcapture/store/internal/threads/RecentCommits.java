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

  /** A commit of this size goes once all have taken it, or the garbage collector would copy it. */
  private static final long COSTLY_TO_KEEP = 1 << 20;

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

  private static final class Entry {
    final Stored commit;
    final long bytes;
    final long at = System.nanoTime();
    int takersLeft;

    Entry(Stored commit, int takers) {
      this.commit = commit;
      this.bytes = commit.bytes();
      this.takersLeft = takers;
    }
  }

  private final NavigableMap<Long, Entry> byFirstFrame = new TreeMap<>();
  private long bytes;
  private long lastFrame = -1;

  /** Adds a commit that about so many readers will ask for. */
  synchronized void add(Stored whole, int takers) {
    Stored commit = whole.bytes() > MOST_BYTES / 3 ? whole.packed() : whole;
    long first = commit.frames().get(0).header().number();
    while (byFirstFrame.ceilingKey(first) != null) {
      dropOldest(); // The store was restored.
    }
    Entry entry = new Entry(commit, takers);
    byFirstFrame.put(first, entry);
    bytes += entry.bytes;
    lastFrame = commit.last().number();
    trim();
  }

  /** Returns the commit that follows a frame in an epoch, if it is here. */
  public synchronized Optional<Stored> after(Root.Epoch epoch, long frame) {
    trim();
    Entry entry = byFirstFrame.get(frame + 1);
    if (entry == null || !entry.commit.epoch().equals(epoch)) {
      return Optional.empty();
    } else if (--entry.takersLeft == 0 && entry.bytes > COSTLY_TO_KEEP) {
      byFirstFrame.remove(frame + 1);
      bytes -= entry.bytes;
    }
    return Optional.of(entry.commit);
  }

  /** Returns whether no later commit than the one that ends with a frame has been announced. */
  public synchronized boolean endsWith(long frame) {
    return lastFrame == frame;
  }

  synchronized void clear() {
    lastFrame = -1;
    byFirstFrame.clear();
    bytes = 0;
  }

  private void trim() {
    long now = System.nanoTime();
    while (!byFirstFrame.isEmpty()
        && (bytes > MOST_BYTES
            || now - byFirstFrame.firstEntry().getValue().at > KEPT_FOR.toNanos())) {
      dropOldest();
    }
  }

  private void dropOldest() {
    bytes -= byFirstFrame.pollFirstEntry().getValue().bytes;
  }
}
