package io.sharedcapture.cli;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.sharedcapture.store.PatternStatus;
import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionStatus;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The subscriptions as {@code status} prints them: a row each, and then what is to be said of them.
 */
final class StatusTable {
  /**
   * Of a pattern with more tables than this, only those that are parked or have a problem get a
   * row.
   */
  private static final int MOST_LISTED = 50;

  private final List<List<String>> rows = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /** With {@code whole}, every table of a pattern gets a row. */
  StatusTable(StoreStatus status, boolean whole) {
    rows.add(List.of("SUBSCRIPTION", "TABLE", "STATE", "CONSUMER", "BEHIND", "LAG", "HELD"));
    Set<SubscriptionStatus> summed = new HashSet<>();
    for (PatternStatus pattern : status.patterns()) {
      add(pattern);
      if (!whole && pattern.tables().size() > MOST_LISTED) {
        summed.addAll(pattern.tables());
      }
    }
    status.subscriptions().stream()
        .filter(
            each ->
                !summed.contains(each) || each.problem().isPresent() || each.parked().isPresent())
        .forEach(this::add);
  }

  /** Counts subscriptions by state, as in "3 streaming, 1 refused". */
  static String states(List<Subscription> tables) {
    return tables.isEmpty()
        ? "no tables"
        : counted(
            tables.stream()
                .sorted(Comparator.comparing(Subscription::state))
                .map(StatusTable::state));
  }

  List<String> rows() {
    String format =
        IntStream.range(0, rows.get(0).size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow())
            .mapToObj(width -> "%-" + width + "s")
            .collect(joining("  "));
    return rows.stream().map(row -> format.formatted(row.toArray()).stripTrailing()).toList();
  }

  List<String> notes() {
    return notes;
  }

  private void add(PatternStatus status) {
    Subscription pattern = status.pattern();
    List<String> consumers =
        status.tables().stream()
            .filter(each -> each.subscription().start().isPresent())
            .map(StatusTable::consumer)
            .sorted()
            .toList();
    rows.add(
        List.of(
            pattern.name(),
            pattern.request().pattern().orElseThrow().toString(),
            pattern.state() == Subscription.State.STREAMING
                ? states(status.tables().stream().map(SubscriptionStatus::subscription).toList())
                : state(pattern),
            Set.copyOf(consumers).size() > 1
                ? counted(consumers.stream())
                : consumers.stream().findFirst().orElse("none"),
            String.valueOf(status.lagChanges()),
            Times.brief(status.lag()),
            Wording.bytes(status.heldBytes())));
    pattern.problem().ifPresent(problem -> notes.add(pattern.name() + ": " + Wording.of(problem)));
  }

  private void add(SubscriptionStatus status) {
    String name = status.subscription().name();
    rows.add(
        List.of(
            name,
            status.subscription().table().toString(),
            state(status.subscription()) + (status.parked().isPresent() ? ", parked" : ""),
            consumer(status),
            String.valueOf(status.lagChanges()),
            Times.brief(status.lag()),
            Wording.bytes(status.heldBytes())));
    status.load().ifPresent(load -> notes.add(name + ": loaded " + Wording.of(load)));
    status
        .parked()
        .ifPresent(
            parked ->
                notes.add(
                    name
                        + ": its changes wait in the binlog, after "
                        + parked.place()
                        + parked
                            .binlogExpires()
                            .map(
                                time ->
                                    ", which can be purged from "
                                        + time.truncatedTo(ChronoUnit.SECONDS))
                            .orElse("")));
    status.problem().ifPresent(problem -> notes.add(name + ": " + Wording.of(problem)));
  }

  private static String state(Subscription subscription) {
    return subscription.state() == Subscription.State.SUSPENDED
        ? "stopped"
        : Wording.of(subscription.state());
  }

  private static String consumer(SubscriptionStatus status) {
    return status.hasConsumer()
        ? status
            .consumerProblem()
            .map(problem -> ExitCode.mayPass(problem.reason()) ? "failing" : "stopped")
            .orElse("running")
        : "none";
  }

  private static String counted(Stream<String> words) {
    return words
        .collect(groupingBy(word -> word, LinkedHashMap::new, counting()))
        .entrySet()
        .stream()
        .map(count -> String.format(Locale.ROOT, "%,d %s", count.getValue(), count.getKey()))
        .collect(joining(", "));
  }
}
