package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One pass along the key. Its ranges cover every possible key, so no row escapes on either side.
 */
final class Walk {
  private static final int FIRST_CHUNK_ROWS = 64;

  private static final Duration SLOW_CHUNK = Duration.ofSeconds(1);

  private final Sides sides;
  private final Settings settings;
  private final Deque<Range> ahead = new ArrayDeque<>(List.of(new Range(null, null)));
  private final Findings findings;
  private int chunkRows;
  private long sourceRows;
  private long targetRows;

  Walk(Sides sides, Settings settings) {
    this.sides = sides;
    this.settings = settings;
    findings = new Findings(keys -> sides.ask(side -> side.fingerprints(keys)), settings);
    chunkRows = Math.min(FIRST_CHUNK_ROWS, settings.chunkRows());
  }

  Comparison run() {
    while (!ahead.isEmpty() && !findings.isOverLimit()) {
      step(ahead.pop());
      findings.settle(ahead.isEmpty());
    }
    return findings.result(sourceRows, targetRows);
  }

  /** Checks the beginning of a range, and puts back what is left of it. */
  private void step(Range whole) {
    Optional<Row> cut =
        sides.source.cut(whole, chunkRows).or(() -> sides.target.cut(whole, chunkRows));
    cut.ifPresent(key -> ahead.push(new Range(key, whole.last())));
    Range range = cut.map(key -> new Range(whole.after(), key)).orElse(whole);
    int tooMany = 2 * chunkRows + 2;
    long began = System.nanoTime();
    Sides.Both<Side.Checksum> sums = sides.ask(side -> side.checksum(range, tooMany));
    Duration took = Duration.ofNanos(System.nanoTime() - began);
    if (Math.max(sums.source().rows(), sums.target().rows()) == tooMany
        || (!sums.source().equals(sums.target()) && !findSuspects(range, tooMany))) {
      ahead.push(range);
      return;
    }
    sourceRows += sums.source().rows();
    targetRows += sums.target().rows();
    if (took.compareTo(SLOW_CHUNK) > 0) {
      chunkRows = Math.max(1, chunkRows / 2);
    } else if (took.compareTo(SLOW_CHUNK.dividedBy(4)) < 0 && cut.isPresent()) {
      chunkRows = Math.min(settings.chunkRows(), chunkRows * 2);
    }
  }

  /** Returns false if the range has grown too large meanwhile. */
  private boolean findSuspects(Range range, int tooMany) {
    Sides.Both<Map<String, Side.Fingerprint>> rows =
        sides.ask(side -> side.fingerprints(range, tooMany));
    if (Math.max(rows.source().size(), rows.target().size()) == tooMany) {
      return false;
    }
    findings.suspect(rows);
    return true;
  }
}
