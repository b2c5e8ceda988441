package io.sharedcapture.store.internal.check;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.Verification.Damage;
import io.sharedcapture.store.internal.frame.Problems;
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

  void missing(long stream, long frame) {
    frame(stream, frame, "Frame " + frame + " is missing.");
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

  void refuseIfAny() {
    if (!damage.isEmpty()) {
      throw new CaptureException(Problems.damage(damage().get(0).detail()), null);
    }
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
