package io.sharedcapture.compare;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a comparison has found so far. Rows that seemed to differ wait here to be read again. */
final class Findings {
  private static final int SUSPECTS_AT_ONCE = 10_000;

  private final Recheck.Looker looker;
  private final Settings settings;
  private final List<Suspect> suspects = new ArrayList<>();
  private final List<Difference> differences = new ArrayList<>();
  private final List<Difference> undecided = new ArrayList<>();

  Findings(Recheck.Looker looker, Settings settings) {
    this.looker = looker;
    this.settings = settings;
  }

  /** Notes each row that is not the same on both sides. */
  void suspect(Sides.Both<Map<String, Side.Fingerprint>> rows) {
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
  }

  /** Reads the suspects again, if there are many or no more are to come. */
  void settle(boolean last) {
    if (last || suspects.size() >= SUSPECTS_AT_ONCE) {
      Recheck.Outcome outcome = new Recheck(looker, settings, suspects).run();
      differences.addAll(outcome.differences());
      undecided.addAll(outcome.undecided());
      suspects.clear();
    }
  }

  boolean isOverLimit() {
    return Math.max(differences.size(), undecided.size()) > settings.keyLimit();
  }

  Comparison result(long sourceRows, long targetRows) {
    return new Comparison(
        sourceRows, targetRows, limited(differences), limited(undecided), !isOverLimit());
  }

  private List<Difference> limited(List<Difference> keys) {
    return keys.subList(0, Math.min(keys.size(), settings.keyLimit()));
  }
}
