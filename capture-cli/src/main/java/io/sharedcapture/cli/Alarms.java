package io.sharedcapture.cli;

import io.sharedcapture.store.PatternStatus;
import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.SubscriptionStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What {@code status --check} finds wrong. */
final class Alarms {
  private Alarms() {}

  /** Returns one line for each finding, the reader's first. */
  static List<String> of(StoreStatus status, Duration maxLag) {
    List<String> alarms = new ArrayList<>();
    if (!status.readerRunning()) {
      alarms.add("reader: not running");
    }
    status.readerProblem().ifPresent(problem -> alarms.add("reader: " + Wording.of(problem)));
    for (PatternStatus each : status.patterns()) {
      each.pattern()
          .problem()
          .ifPresent(problem -> alarms.add(each.pattern().name() + ": " + Wording.of(problem)));
    }
    for (SubscriptionStatus each : status.subscriptions()) {
      String name = each.subscription().name();
      each.problem().ifPresent(problem -> alarms.add(name + ": " + Wording.of(problem)));
      each.parked()
          .flatMap(SubscriptionStatus.Parked::warning)
          .filter(warning -> !each.problem().equals(Optional.of(warning)))
          .ifPresent(warning -> alarms.add(name + ": " + Wording.of(warning)));
      if (each.lag().compareTo(maxLag) > 0) {
        alarms.add(
            "%s: lag %s is over %s%s"
                .formatted(
                    name,
                    Times.brief(each.lag()),
                    Times.brief(maxLag),
                    each.hasConsumer() ? "" : ", and it has no consumer"));
      }
    }
    return alarms;
  }
}
