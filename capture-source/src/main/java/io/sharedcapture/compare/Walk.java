package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One pass along the key. Its ranges cover every possible key, so no row escapes on either side.
 */
final class Walk {
  private static final int FIRST_CHUNK_ROWS = 64;
  private static final int SUSPECTS_AT_ONCE = 10_000;
  private static final Duration SLOW_CHUNK = Duration.ofSeconds(1);

  private final Sides sides;
  private final Settings settings;
  private final Deque<Range> ahead = new ArrayDeque<>(List.of(new Range(null, null)));
  private final List<Suspect> suspects = new ArrayList<>();
  private final List<Difference> differences = new ArrayList<>();
  private final List<Difference> undecided = new ArrayList<>();
  private int chunkRows;
  private long sourceRows;
  private long targetRows;

  Walk(Sides sides, Settings settings) {
    this.sides = sides;
    this.settings = settings;
    chunkRows = Math.min(FIRST_CHUNK_ROWS, settings.chunkRows());
  }

  Comparison run() {
    while (!ahead.isEmpty() && !isOverLimit()) {
      step(ahead.pop());
      if (suspects.size() >= SUSPECTS_AT_ONCE || ahead.isEmpty()) {
        Recheck.Outcome outcome = new Recheck(sides, settings, suspects).run();
        differences.addAll(outcome.differences());
        undecided.addAll(outcome.undecided());
        suspects.clear();
      }
    }
    return new Comparison(
        sourceRows, targetRows, limited(differences), limited(undecided), !isOverLimit());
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
    Map<String, Side.Fingerprint> either = new LinkedHashMap<>(rows.source());
    rows.target().forEach(either::putIfAbsent);
    either.forEach(
        (id, row) -> {
          String source = Suspect.stateOf(rows.source().get(id));
          String target = Suspect.stateOf(rows.target().get(id));
          if (!source.equals(target)) {
            suspects.add(new Suspect(id, row.key(), source, target));
          }
        });
    return true;
  }

  private boolean isOverLimit() {
    return Math.max(differences.size(), undecided.size()) > settings.keyLimit();
  }

  private List<Difference> limited(List<Difference> keys) {
    return keys.subList(0, Math.min(keys.size(), settings.keyLimit()));
  }
}
