package io.sharedcapture.cli;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Page;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ways to print a subscription's changes. */
final class Tail {
  private static final Duration POLL = Duration.ofMillis(100);

  private final CaptureStore store;
  private final String name;
  private final CapturedLogSource source;
  private final Console console;
  private final TailFormat format;
  private final boolean follows;
  private volatile @Nullable CaptureException refusal;

  Tail(CaptureStore store, String name, Console console, TailFormat format, boolean follows) {
    this.store = store;
    this.name = name;
    this.source = CapturedLogSource.named(store, name);
    this.console = console;
    this.format = format;
    this.follows = follows;
  }

  void fromStart() {
    Page first;
    try {
      first = source.read(source.startCursor());
    } catch (CaptureException e) {
      if (e.reason() != Reason.CURSOR_PRUNED || !follows) {
        throw e;
      }
      first = source.read(source.headCursor());
      console.note("The log no longer keeps the start of " + name + ". Printing from now on.");
    }
    printPages(first);
  }

  void after(Cursor cursor) {
    printPages(source.read(cursor));
  }

  void fromNow() {
    after(source.headCursor());
  }

  private void printPages(Page first) {
    boolean hasMetHead = false;
    for (Page page = first; ; page = source.read(page.next())) {
      String cursor = page.next().text();
      page.event().ifPresent(event -> print(format.lines(event, console), cursor));
      List<Change> changes = page.changes();
      for (int i = 0; i < changes.size(); i++) {
        print(format.lines(changes.get(i)), i == changes.size() - 1 ? cursor : null);
      }
      if (page.atHead() && !page.ended() && !hasMetHead) {
        noteIfParked();
      }
      hasMetHead |= page.atHead();
      if (console.out().checkError()
          || page.ended()
          || (page.atHead() && !follows)
          || console.awaitStop(page.atHead() ? POLL : Duration.ZERO)) {
        return;
      }
    }
  }

  private void noteIfParked() {
    if (store.status().subscriptions().stream()
        .anyMatch(each -> each.subscription().name().equals(name) && each.parked().isPresent())) {
      console.note(
          name + " is parked: its later changes wait in the binlog until its consumer takes them.");
    }
  }

  private void print(List<String> lines, @Nullable String cursor) {
    for (int i = 0; i < lines.size(); i++) {
      boolean hasCursor = cursor != null && i == lines.size() - 1;
      console
          .out()
          .write(
              (hasCursor
                      ? TailFormat.with(lines.get(i), "cursor", '"' + cursor + '"')
                      : lines.get(i))
                  + "\n");
    }
  }

  void consume() {
    try (LogConsumer consumer = source.consume(new Printer())) {
      boolean done = false;
      while (!done && !console.awaitStop(POLL)) {
        done = !follows && hasCaughtUp(consumer);
        done |= hasEnded(consumer);
        if (refusal != null) {
          throw refusal;
        }
        for (ConsumerStatus status : consumer.status()) {
          switch (status.state()) {
            case STOPPED -> throw new CaptureException(status.problem().orElseThrow(), null);
            case STANDBY ->
                throw new CaptureException(
                    Reason.OWNED_ELSEWHERE,
                    "Subscription " + name + " has a running consumer.",
                    "Leave out --consume to read beside it.");
            default -> {}
          }
        }
      }
    }
  }

  private static boolean hasEnded(LogConsumer consumer) {
    return inTime(() -> consumer.awaitEnd(Duration.ZERO));
  }

  private static boolean hasCaughtUp(LogConsumer consumer) {
    return inTime(() -> consumer.awaitCaughtUp(Duration.ofSeconds(1)));
  }

  private static boolean inTime(Runnable wait) {
    try {
      wait.run();
      return true;
    } catch (CaptureException e) {
      if (e.reason() != Reason.TIMEOUT) {
        throw e;
      }
      return false;
    }
  }

  /** Fails when the output is closed, so that the cursor stays before what nobody has read. */
  private final class Printer implements Sink {
    @Override
    public void write(Batch batch) throws IOException {
      List<String> lines;
      try {
        lines = batch.changes().stream().flatMap(change -> format.lines(change).stream()).toList();
      } catch (CaptureException e) {
        refusal = e; // Trying again would not help.
        throw e;
      }
      print(lines, null);
      flush();
    }

    @Override
    public void onEvent(TableEvent event) throws IOException {
      print(format.lines(event, console), null);
      flush();
    }

    @Override
    public void onCascade(Cascades cascades) throws IOException {
      try {
        onEvent(cascades.events().get(0));
      } catch (CaptureException e) {
        refusal = e;
        throw e;
      }
    }

    private void flush() throws IOException {
      if (console.out().checkError()) {
        console.stop();
        throw new IOException("The output is closed");
      }
    }
  }
}
