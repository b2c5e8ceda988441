package io.sharedcapture.spring;

import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.source.ConsumerStatus;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The health of a capture and its consumers. An instance that stands by is well. */
record Report(ReaderStatus reader, List<ConsumerStatus> subscriptions) {
  private static final int MOST_PROBLEMS = 20;

  String status() {
    return reader.health() != ReaderStatus.Health.CLOSED && problems().isEmpty() ? "UP" : "DOWN";
  }

  /** Subscriptions are counted, since a pattern can make thousands. */
  Map<String, Object> details() {
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("reader", reader.health().name());
    details.put("lagMillis", reader.lag().toMillis());
    details.put(
        "subscriptions",
        subscriptions.stream()
            .collect(
                Collectors.groupingBy(
                    each -> each.state().name(), TreeMap::new, Collectors.counting())));
    details.put("problems", problems());
    return details;
  }

  private List<String> problems() {
    return Stream.concat(
            reader.problem().stream().map(problem -> "reader: " + problem),
            subscriptions.stream()
                .flatMap(
                    each ->
                        each.problem().stream()
                            .map(problem -> each.subscription() + ": " + problem)))
        .limit(MOST_PROBLEMS)
        .toList();
  }
}
