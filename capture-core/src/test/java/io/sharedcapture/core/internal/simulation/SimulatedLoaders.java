package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.core.internal.load.Attempt;
import io.sharedcapture.core.internal.load.Chunk;
import io.sharedcapture.core.internal.load.Load;
import io.sharedcapture.core.internal.load.Windows;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Loaders that take the protocol's steps one at a time, so that anything can come between. */
final class SimulatedLoaders {
  private static final int AT_ONCE = 3;

  /** An attempt, and how far it has come. */
  private static final class Turn {
    final Attempt attempt;
    CompletableFuture<ResumePoint> opened;
    Present afterReading;
    CompletableFuture<Boolean> closed;

    Turn(Attempt attempt) {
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

  void endTerm() {
    turns.clear();
  }

  void step(SimulatedTerm term) throws InterruptedException {
    int index = random.nextInt(AT_ONCE);
    if (index < turns.size()) {
      if (advance(turns.get(index), term)) {
        term.loads.end(turns.remove(index).attempt, Duration.ZERO);
      }
      return;
    }
    term.loads.begin(Duration.ZERO).map(Turn::new).ifPresent(turns::add);
  }

  /** Counts what became of a chunk that was stored. */
  void stored(Draft.Chunk chunk) {
    int read = rowsRead.get(new ByteReader(chunk.resumeToken(), 1, 5).littleEndian(4));
    reached.add(chunk.rows() < read ? Branch.CHUNK_WITHOUT_ITS_CHANGED_ROWS : Branch.CHUNK_WHOLE);
  }

  /** Takes a turn's next step, and returns whether it was the last. */
  private boolean advance(Turn turn, SimulatedTerm term) {
    Windows windows = term.assembler.windows();
    if (turn.opened == null) {
      term.run(() -> turn.opened = windows.open(turn.attempt));
    } else if (!turn.opened.isDone()) {
      return false;
    } else if (turn.closed != null) {
      reached.addIf(!turn.closed.getNow(true), Branch.CHUNK_VOID);
      return turn.closed.isDone();
    } else if (random.nextInt(40) == 0) {
      reached.add(Branch.CHUNK_GIVEN_UP);
      term.run(() -> windows.discard(turn.attempt));
      return true;
    } else if (!source.visible().end().hasReached(turn.opened.join().place())) {
      reached.add(Branch.CHUNK_WAITS_FOR_A_COMMIT);
      source.commitSome();
    } else if (turn.attempt.chunk() == null) {
      turn.attempt.setChunk(read(turn.attempt.load()));
      reached.addIf(
          !source.visible().end().equals(source.binlog.end()), Branch.CHUNK_OLDER_THAN_THE_BINLOG);
    } else if (turn.afterReading == null) {
      turn.afterReading = source.present();
    } else {
      term.run(() -> turn.closed = windows.close(turn.attempt, turn.afterReading));
    }
    return false;
  }

  /** A token is the next key to read, and the number of the chunk that led there. */
  private Chunk read(Load load) {
    int next = load.resumeToken().length == 0 ? 0 : load.resumeToken()[0];
    List<Map<String, Integer>> left =
        List.copyOf(
            source.visible().tables().get(load.schema().name().table()).tailMap(next).values());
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
