package io.sharedcapture.cli;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionStatus;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** What a mirror prints: a line when a table's standing changes, and progress on a terminal. */
final class MirrorReport {
  private static final int PROGRESS_WIDTH = 79;

  private final Console console;
  private final Map<String, String> lastLines = new ConcurrentHashMap<>();
  private final Set<String> loading = ConcurrentHashMap.newKeySet();
  private final Set<String> noted = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Reason> retrying = new AtomicReference<>();

  MirrorReport(Console console) {
    this.console = console;
  }

  void consumerChanged(ConsumerStatus status) {
    String table = status.subscription();
    loading.remove(table);
    if (status.state() != ConsumerStatus.State.RETRYING && retrying.getAndSet(null) != null) {
      console.note("The target is being written again.");
    }
    switch (status.state()) {
      case STREAMING -> print(table, "streaming");
      case CATCHING_UP -> print(table, "catching up from the binlog");
      case ENDED -> ended(table);
      case STOPPED -> stopped(table, status.problem().orElseThrow());
      case RETRYING -> status.problem().ifPresent(this::retrying);
      case LOADING -> {
        loading.add(table);
        // A load that follows streaming is a reload, even if nothing announced it.
        if (lastLine(table).equals("streaming")) {
          print(table, "reloading");
        }
        lastLines.remove(table);
      }
      case RELOADING -> {
        if (!lastLine(table).startsWith("reloading")) {
          print(table, "reloading" + status.problem().map(MirrorReport::cause).orElse(""));
        }
      }
      case STARTING, STANDBY -> {}
    }
  }

  void readerChanged(ReaderStatus status) {
    if (status.health() == ReaderStatus.Health.STANDBY) {
      console.note("Another process is reading. This one stands by to take over.");
    }
  }

  void stopped(String table, Problem problem) {
    print(table, "stopped: " + Wording.of(problem));
  }

  void ended(String table) {
    print(table, "ended: it was unsubscribed, or its table was dropped");
  }

  /** Says something once. */
  void note(String text) {
    if (noted.add(text)) {
      console.note(text);
    }
  }

  void showProgress(CaptureStore store) {
    if (console.isTerminal()) {
      String line = loading.isEmpty() ? "" : progress(store);
      console.progress(line.substring(0, Math.min(line.length(), PROGRESS_WIDTH)));
    }
  }

  private String progress(CaptureStore store) {
    String tables =
        loading.size() == 1
            ? loading.stream().collect(joining())
            : Wording.count(loading.size(), "table");
    try {
      return store.status().subscriptions().stream()
          .filter(status -> loading.contains(status.subscription().name()))
          .flatMap(status -> status.load().stream())
          .reduce(
              (a, b) ->
                  new SubscriptionStatus.Load(
                      a.rows() + b.rows(),
                      a.estimatedRows() + b.estimatedRows(),
                      a.rowsPerSecond() + b.rowsPerSecond()))
          .map(load -> "loading " + tables + ": " + Wording.of(load))
          .orElse("loading " + tables + ": writing to the target");
    } catch (CaptureException storeIsDown) {
      return "loading " + tables; // The reader and the consumer say why.
    }
  }

  /** The remedy is left out, since the reload is that remedy. */
  private static String cause(Problem problem) {
    return ": " + Wording.oneLine(problem.detail()) + " [" + problem.reason() + "]";
  }

  private void retrying(Problem problem) {
    if (retrying.getAndSet(problem.reason()) != problem.reason()) {
      console.note("retrying: " + Wording.of(problem));
    }
  }

  private String lastLine(String table) {
    return lastLines.getOrDefault(table, "");
  }

  private void print(String table, String standing) {
    if (!standing.equals(lastLines.put(table, standing))) {
      console.say(table + " " + standing);
    }
  }
}
