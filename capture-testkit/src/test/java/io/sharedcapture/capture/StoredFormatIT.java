package io.sharedcapture.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Page;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.Doors;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Opens a store and a ledger that each format wrote. The fixture files stand for what users have
 * stored: if this fails, add a migration, and never regenerate them.
 */
@ExtendWith(TestServers.class)
class StoredFormatIT {
  @Test
  void aStoreOfFormat1IsSoundAndReadsAsItDid(ServerPair servers) throws IOException {
    try (CaptureStore store =
        CaptureStore.open(servers.state().url(restore(servers.state(), 1)), "shop")) {
      assertThat(store.verify().damage()).isEmpty();
      assertThat(contents(store)).isEqualTo(resource("format-1.txt").lines().toList());
      assertThat(store.skippedChanges())
          .singleElement()
          .satisfies(skip -> assertThat(skip.note()).isEqualTo("unwanted"));
    }
  }

  @Test
  void aStoreOfFormat2IsSoundAndReadsAsItDid(ServerPair servers) throws IOException {
    try (CaptureStore store =
        CaptureStore.open(servers.state().url(restore(servers.state(), 2)), "shop")) {
      assertThat(store.verify().damage()).isEmpty();
      assertThat(contents(store)).isEqualTo(resource("format-2.txt").lines().toList());
      assertThat(store.subscriptions("tenants")).hasSize(2);
      assertThat(store.status().subscriptions())
          .filteredOn(each -> each.parked().isPresent())
          .extracting(each -> each.subscription().name())
          .containsExactly("parked");
      for (String forked : List.of("parked", "present")) {
        CapturedLogSource source = CapturedLogSource.named(store, forked);
        assertThat(source.read(source.releasedCursor()).atHead()).isTrue();
      }

      Doors.of(store).writing().prune(Duration.ZERO, () -> false);
      assertThat(store.verify().damage()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 2 4 5 6 7 8", "2, 2 3"})
  void aJdbcSinkGoesOnFromItsLedger(int format, String keys, ServerPair servers)
      throws IOException {
    String database = restore(servers.state(), format);
    List<Change> written = new ArrayList<>();
    JdbcSink sink =
        JdbcSink.of(
            servers.state().dataSource(database),
            (connection, batch) -> written.addAll(batch.changes()));
    try (CaptureStore store = CaptureStore.open(servers.state().url(database), "shop");
        LogConsumer consumer = CapturedLogSource.named(store, "ledgered").consume(sink)) {
      consumer.awaitEnd(Rig.PATIENCE);
    }

    assertThat(written)
        .extracting(change -> change.key().get(0).toString())
        .containsExactly(keys.split(" ", -1));
  }

  /** Returns every subscription with all of its range, as text. */
  static List<String> contents(CaptureStore store) {
    List<String> lines = new ArrayList<>();
    for (Subscription subscription : store.subscriptions()) {
      lines.add(
          subscription.name()
              + " "
              + subscription.state()
              + " "
              + subscription.request().columns());
      CapturedLogSource source = CapturedLogSource.of(store, subscription);
      try {
        Cursor cursor = source.startCursor();
        Page page;
        do {
          page = source.read(cursor);
          cursor = page.next();
          page.event()
              .ifPresent(
                  event ->
                      lines.add(
                          "  "
                              + event.getClass().getSimpleName()
                              + " "
                              + event.schema().columnNames()));
          page.changes()
              .forEach(
                  change ->
                      lines.add(
                          "  "
                              + change.id()
                              + " "
                              + change.kind()
                              + " "
                              + values(change.before())
                              + " "
                              + values(change.after())));
        } while (!page.atHead() && !page.ended());
        lines.add("  " + cursor);
      } catch (CaptureException e) {
        lines.add("  " + e.reason());
      }
    }
    return lines;
  }

  private static String values(Row row) {
    return row == null ? "-" : Arrays.deepToString(row.toMap().values().toArray());
  }

  static String restore(MySqlServer server, int format) throws IOException {
    String database = server.createDatabase("format" + format);
    server.execute(
        Stream.concat(
                Stream.of("USE " + database),
                Stream.of(resource("format-" + format + ".sql").strip().split(";\n", -1)))
            .toArray(String[]::new));
    return database;
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = StoredFormatIT.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
