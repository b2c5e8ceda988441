package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.core.internal.load.Attempt;
import io.sharedcapture.core.internal.load.Chunk;
import io.sharedcapture.core.internal.load.Load;
import io.sharedcapture.core.internal.marker.Marker;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Chunks that go LOW, read and HIGH one step at a time, so that anything can come between. */
final class SimulatedLoaders {
  private static final int AT_ONCE = 3;

  /** An attempt. It outlives its term, as a frozen process's would. */
  private static final class Turn {
    final SimulatedTerm term;
    final Attempt attempt;
    BinlogPlace high;

    Turn(SimulatedTerm term, Attempt attempt) {
      this.term = term;
      this.attempt = attempt;
    }
  }

  private final SimulatedSource source;
  private final Random random;
  private final Branch.Counts reached;
  private final List<Turn> turns = new ArrayList<>();
  private final Map<Long, Integer> rowsRead = new HashMap<>();
  private int chunks;

  SimulatedLoaders(SimulatedSource source, Random random, Branch.Counts reached) {
    this.source = source;
    this.random = random;
    this.reached = reached;
  }

  void step(SimulatedTerm term) throws InterruptedException {
    int index = random.nextInt(AT_ONCE);
    if (index < turns.size()) {
      if (advance(turns.get(index), term)) {
        turns.remove(index);
      }
      return;
    }
    term.loads
        .begin(Duration.ZERO)
        .ifPresent(
            attempt -> {
              turns.add(new Turn(term, attempt));
              source.write(new Marker.Low(attempt.id()));
            });
  }

  /** Counts what became of a chunk that was stored. */
  void stored(Draft.Chunk chunk) {
    int read = rowsRead.get(new ByteReader(chunk.resumeToken(), 1, 5).littleEndian(4));
    reached.add(chunk.rows() < read ? Branch.CHUNK_WITHOUT_ITS_CHANGED_ROWS : Branch.CHUNK_WHOLE);
  }

  /** Takes a turn's next step, and returns whether it was the last. */
  private boolean advance(Turn turn, SimulatedTerm term) {
    if (turn.attempt.chunk() == null) {
      turn.attempt.setChunk(read(turn.attempt.load()));
    } else if (turn.high == null) {
      source.write(new Marker.High(turn.attempt.id()));
      turn.high = source.binlog.end();
      reached.addIf(!turn.term.equals(term), Branch.HIGH_OF_AN_EARLIER_TERM);
      reached.addIf(!turn.term.loads.isCurrent(turn.attempt.load()), Branch.CHUNK_VOID);
    } else if (!turn.term.equals(term) || term.hasRead(turn.high) || random.nextInt(30) == 0) {
      // The last case is a loader that lost the reply to its HIGH, and has given the attempt up.
      turn.term.loads.end(turn.attempt, Duration.ZERO);
      return true;
    }
    return false;
  }

  /** A token is the next key to read, and the number of the chunk that led there. */
  private Chunk read(Load load) {
    int next = load.resumeToken().length == 0 ? 0 : load.resumeToken()[0];
    List<Map<String, Integer>> left =
        List.copyOf(source.rows(load.schema().name().table()).tailMap(next).values());
    int[] ends = new int[Math.min(left.size(), 1 + random.nextInt(8))];
    ByteWriter images = new ByteWriter();
    for (int i = 0; i < ends.length; i++) {
      Bodies.image(load.schema(), left.get(i), images);
      ends[i] = images.size();
      next = left.get(i).get("id") + 1;
    }
    rowsRead.put((long) ++chunks, ends.length);
    byte[] token = new ByteWriter().u8(next).littleEndian(chunks, 4).toByteArray();
    return new Chunk(images.toByteArray(), ends, token, ends.length == left.size());
  }
}
