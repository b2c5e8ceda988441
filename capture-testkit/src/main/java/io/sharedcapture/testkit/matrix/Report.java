package io.sharedcapture.testkit.matrix;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A run's results in Markdown, written again after each case. */
final class Report {
  private final Path file;
  private final List<String> converges = new ArrayList<>();
  private final List<String> holds = new ArrayList<>();
  private final List<String> failed = new ArrayList<>();
  private Duration total = Duration.ZERO;

  Report(Path file) {
    this.file = file;
  }

  void passed(Case each, List<String> notes, Duration time) throws IOException {
    Map<String, Integer> counts = new LinkedHashMap<>();
    notes.forEach(note -> counts.merge(note, 1, Integer::sum));
    List<String> seen = new ArrayList<>();
    counts.forEach((note, count) -> seen.add(count == 1 ? note : note + " (" + count + " times)"));
    add(
        each.outcome() == Case.Outcome.HOLDS ? holds : converges,
        each,
        time,
        String.join("; ", seen));
  }

  void failed(Case each, Throwable failure, Duration time) throws IOException {
    add(failed, each, time, failure.toString().lines().findFirst().orElse(""));
  }

  private void add(List<String> section, Case each, Duration time, String text) throws IOException {
    total = total.plus(time);
    section.add(
        "| " + each.title() + " | " + seconds(time) + " | " + text.replace("|", "\\|") + " |");
    List<String> lines = new ArrayList<>(List.of("# Fault matrix", ""));
    lines.add(
        "%s converge, %s hold and %s failed, in %s s."
            .formatted(converges.size(), holds.size(), failed.size(), seconds(total)));
    write("Failed", failed, lines);
    write("Converges", converges, lines);
    write("Holds", holds, lines);
    Files.write(file, lines);
  }

  private static void write(String title, List<String> section, List<String> lines) {
    if (!section.isEmpty()) {
      lines.addAll(List.of("", "## " + title, "", "| Case | Seconds | Seen |", "|---|--:|---|"));
      lines.addAll(section);
    }
  }

  private static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%.1f", time.toMillis() / 1000.0);
  }
}
