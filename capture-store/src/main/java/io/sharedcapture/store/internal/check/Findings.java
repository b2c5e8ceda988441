package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.Verification.Damage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/** The damage that checks have found, and the streams that it affects. */
final class Findings {
  private static final int KEPT = 100;

  private final List<Damage> damage = new ArrayList<>();
  private final Set<Long> streams = new HashSet<>();

  void frame(long stream, long frame, String detail) {
    add(stream, new Damage(OptionalLong.of(frame), detail));
  }

  void stream(long stream, String detail) {
    add(stream, new Damage(OptionalLong.empty(), detail));
  }

  /** Adds damage that leaves every stream's frames usable. */
  void other(String detail) {
    stream(0, detail);
  }

  List<Damage> damage() {
    return damage.stream()
        .sorted(Comparator.comparingLong(each -> each.frame().orElse(Long.MAX_VALUE)))
        .toList();
  }

  Set<Long> streams() {
    return streams;
  }

  private void add(long stream, Damage found) {
    streams.add(stream);
    if (damage.size() < KEPT && !damage.contains(found)) {
      damage.add(found);
    }
  }
}
