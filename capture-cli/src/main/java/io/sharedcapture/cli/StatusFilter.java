package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.PatternStatus;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.TablePattern;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Narrows a status to the subscriptions that have these names, or whose tables match them. */
record StatusFilter(List<String> wanted) {
  /** Refuses a text that finds nothing, so that a monitor with a typing error does not say ok. */
  StoreStatus narrow(StoreStatus status) {
    if (wanted.isEmpty()) {
      return status;
    }
    Set<SubscriptionStatus> kept = new HashSet<>();
    for (String text : wanted) {
      List<PatternStatus> named =
          status.patterns().stream().filter(each -> each.pattern().name().equals(text)).toList();
      List<SubscriptionStatus> found = status.subscriptions().stream().filter(test(text)).toList();
      if (named.isEmpty() && found.isEmpty()) {
        throw UsageErrors.invalid(
            "No subscription has the name " + text + ", or a table that matches it.",
            "Leave it out to see them all.");
      }
      kept.addAll(found);
      named.forEach(pattern -> kept.addAll(pattern.tables()));
    }
    return new StoreStatus(
        status.readerRunning(),
        status.readerProblem(),
        status.resumePoint(),
        status.logBytes(),
        status.budgetBytes(),
        status.subscriptions().stream().filter(kept::contains).toList(),
        status.patterns().stream().filter(each -> wanted.contains(each.pattern().name())).toList());
  }

  List<SkippedChange> narrow(List<SkippedChange> skipped, StoreStatus narrowed) {
    Set<String> names = new HashSet<>();
    narrowed.subscriptions().forEach(each -> names.add(each.subscription().name()));
    return skipped.stream()
        .filter(skip -> wanted.isEmpty() || names.contains(skip.subscription()))
        .toList();
  }

  private static Predicate<SubscriptionStatus> test(String text) {
    Predicate<SubscriptionStatus> byName = each -> each.subscription().name().equals(text);
    try {
      TablePattern tables = TablePattern.of(text);
      return byName.or(each -> tables.matches(each.subscription().table()));
    } catch (CaptureException onlyAName) {
      return byName;
    }
  }
}
