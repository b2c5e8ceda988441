package io.sharedcapture.core.internal.reader;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.internal.load.Attempt;
import io.sharedcapture.core.internal.load.Chunk;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.frame.GroupWriter;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.Projection;
import io.sharedcapture.values.internal.row.RowLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The keys that have changed since a chunk's window opened. The chunk may hold those rows as they
 * were before or after; the changes themselves are in the log, so the chunk leaves them out.
 *
 * <p>If they are very many, only those in the chunk are kept, so a transaction of any size can
 * pass. A window that cannot know just which keys changed is taken off its stream, and the chunk is
 * read again.
 */
final class LoadWindow {
  private static final long MAX_KEY_BYTES = 16 << 20;
  private static final int BYTES_BESIDE_A_KEY = 120;

  private final Attempt attempt;
  private final Set<ByteBuffer> changed = new HashSet<>();
  private @Nullable Set<ByteBuffer> chunkKeys;
  private long keyBytes;
  private boolean sawCascade;

  LoadWindow(Attempt attempt) {
    this.attempt = attempt;
  }

  Attempt attempt() {
    return attempt;
  }

  long subscription() {
    return attempt.load().subscription();
  }

  /**
   * Notes changes in their stream's windows: both keys, where a key changed. If they do not commit
   * after all, the windows must go.
   */
  static void note(Run run) {
    if (run.stream().windows.isEmpty()) {
      return;
    }
    if (run.kind() == null) {
      run.stream().windows.forEach(window -> window.sawCascade = true);
      return;
    }
    RowLayout layout = run.stream().layout();
    for (int at = run.start(); at < run.end(); ) {
      int end = layout.end(run.images(), at, run.end());
      ByteBuffer key = layout.key(run.images(), at, end);
      run.stream().windows.removeIf(window -> !window.add(key));
      at = end;
    }
  }

  /** Returns whether a cascade, which names no keys, can have changed rows after they were read. */
  boolean needsSecondReading(Chunk chunk) {
    return sawCascade && chunk.ends().length > 0;
  }

  /**
   * Holds the chunk against a reading from after the window's end. A row that has gone counts as
   * changed, since whatever removed it comes in the log too.
   *
   * @return false if a row has other values in a cascading key, so that its true ones are unknown
   */
  boolean confirm(Stream stream, Chunk chunk, Chunk again) {
    RowLayout layout = stream.layout();
    List<Column> written =
        stream.lineage.tables().stream()
            .flatMap(table -> table.cascades().stream())
            .filter(key -> key.table().quoted().equalsIgnoreCase(layout.schema().name().quoted()))
            .flatMap(key -> key.columns().stream())
            .flatMap(name -> layout.schema().findColumn(name).stream())
            .toList();
    Projection keys = layout.onto(TableSchema.of(layout.schema().name(), written));
    Map<ByteBuffer, Integer> present = new HashMap<>();
    for (int row = 0; row < again.ends().length; row++) {
      present.put(key(layout, again, row), row);
    }
    for (int row = 0; row < chunk.ends().length; row++) {
      ByteBuffer key = key(layout, chunk, row);
      Integer now = present.get(key);
      if (now == null) {
        changed.add(key);
      } else if (!changed.contains(key)
          && !Arrays.equals(part(keys, chunk, row), part(keys, again, now))) {
        return false;
      }
    }
    return true;
  }

  private static byte[] part(Projection columns, Chunk chunk, int row) {
    ByteWriter image = new ByteWriter(16);
    columns.copy(chunk.images(), start(chunk.ends(), row), chunk.ends()[row], image);
    return image.toByteArray();
  }

  /** Gives positions to the chunk's rows that have not changed. */
  KeptRows close(Stream stream, Chunk chunk, Origin origin, Outcome out) {
    GroupWriter writer = new GroupWriter();
    int[] ends = chunk.ends();
    int kept = 0;
    int runStart = 0;
    for (int row = 0; row <= ends.length; row++) {
      if (row == ends.length || hasChanged(stream.layout(), chunk, row)) {
        if (row > runStart) {
          writer.run(
              ChangeKind.LOAD,
              kept,
              row - runStart,
              chunk.images(),
              start(ends, runStart),
              ends[row - 1]);
          kept += row - runStart;
        }
        runStart = row + 1;
      }
    }
    Commit commit = out.commit(origin, Math.max(1, kept));
    return new KeptRows(
        stream.id, subscription(), commit, writer.content(), kept, chunk.resumeToken());
  }

  private boolean hasChanged(RowLayout layout, Chunk chunk, int row) {
    return !changed.isEmpty() && changed.contains(key(layout, chunk, row));
  }

  /** Returns false if there are too many keys to keep. */
  private boolean add(ByteBuffer key) {
    if (chunkKeys == null) {
      if (changed.add(key)) {
        keyBytes += key.remaining() + BYTES_BESIDE_A_KEY;
      }
      return keyBytes <= MAX_KEY_BYTES || narrow();
    } else if (chunkKeys.contains(key)) {
      changed.add(key);
    }
    return true;
  }

  /** Forgets the keys that the chunk does not hold, or returns false if it has yet to be read. */
  private boolean narrow() {
    Chunk chunk = attempt.chunk();
    if (chunk == null) {
      return false;
    }
    // The stream's layout may have changed since the attempt began.
    RowLayout layout = RowLayout.of(attempt.load().schema());
    Set<ByteBuffer> keys = new HashSet<>();
    for (int row = 0; row < chunk.ends().length; row++) {
      keys.add(key(layout, chunk, row));
    }
    changed.retainAll(keys);
    chunkKeys = keys;
    return true;
  }

  private static ByteBuffer key(RowLayout layout, Chunk chunk, int row) {
    return layout.key(chunk.images(), start(chunk.ends(), row), chunk.ends()[row]);
  }

  private static int start(int[] ends, int row) {
    return row == 0 ? 0 : ends[row - 1];
  }
}
