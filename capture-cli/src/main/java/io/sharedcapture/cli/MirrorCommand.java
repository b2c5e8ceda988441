package io.sharedcapture.cli;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "mirror",
    description = {
      "Copy tables to another MySQL server, and keep the copies equal.",
      "It creates what is missing, loads the existing rows, and streams until it is ended. The same"
          + " command resumes after any kill. It prints a table's name with 'streaming' once that"
          + " is loaded, 'reloading: CAUSE' when it is loaded again, and 'stopped: REASON' if it"
          + " needs a person; the others go on. A table"
          + " that the source lacks, or that has no key, is taken up as soon as that is mended. A pattern also takes the tables that appear later."
    })
final class MirrorCommand implements Action {
  private static final Duration PROGRESS_EVERY = Duration.ofMillis(500);

  @Mixin TableOptions tables = new TableOptions();
  @Mixin ReaderOptions reader = new ReaderOptions();
  @Mixin TargetOptions target = new TargetOptions();

  @Option(
      names = "--follow-schema",
      description = "Apply schema changes to the copies, and reload a table after a gap.")
  boolean followSchema;

  @Option(
      names = "--initialized-target",
      description =
          "Accept copies that already hold rows. The load overwrites them, and removes those that"
              + " the source lacks; with --changes-only they are taken as they are.")
  boolean initializedTarget;

  @Mixin RequestOptions subscription = new RequestOptions();

  @Mixin LimitOptions limits = new LimitOptions();

  @Override
  public ExitCode run(Console console) {
    List<SubscriptionRequest> requests = requests();
    ServerUrl origin = reader.state.source.url(console);
    ServerUrl copies = target.url(console);
    MirrorReport report = new MirrorReport(console);
    CaptureBuilder builder =
        limits.applyTo(reader.builder(console)).listener(report::readerChanged);
    console.stopCleanly();
    try (CaptureStore named = reader.createNamedStore(builder, console);
        SharedCapture capture = (named == null ? builder : builder.store(named)).start();
        HikariDataSource pool =
            new Target(copies)
                .poolForCopiesOf(origin, tables.namesAndSamplesIn(copies.database()))) {
      CaptureStore store = capture.store();
      MirrorSubscriptions subscriptions = new MirrorSubscriptions(store, report, requests);
      MirrorPatterns patterns =
          new MirrorPatterns(
              store,
              report,
              tables.patterns().stream()
                  .map(each -> subscription.request(each.text(), each))
                  .toList());
      try (MirrorConsumer consumer =
          new MirrorConsumer(
              started ->
                  CapturedLogSource.of(store, started)
                      .withListener(report::consumerChanged)
                      .consume(sink(pool)))) {
        do {
          consumer.add(
              Stream.concat(patterns.newlySaved().stream(), subscriptions.newlyStarted().stream())
                  .toList());
          report.showProgress(store);
        } while (!console.awaitStop(PROGRESS_EVERY));
      }
      console.note(Wording.ended(capture.readerStatus()));
      return ExitCode.OK;
    }
  }

  private List<SubscriptionRequest> requests() {
    if (subscription.changesOnly && !initializedTarget) {
      throw UsageErrors.invalid(
          "With --changes-only, nothing fills the copies.",
          "Add --initialized-target if they already equal their sources.");
    }
    Map<String, TableName> byCopy = new LinkedHashMap<>();
    for (TableName table : tables.names()) {
      TableName first = byCopy.computeIfAbsent(table.table(), name -> table);
      if (!first.equals(table)) {
        throw UsageErrors.invalid(
            first + " and " + table + " would have the same copy.",
            "Mirror each into a target database of its own.");
      }
    }
    return byCopy.values().stream()
        .map(table -> subscription.request(table.toString(), table))
        .toList();
  }

  private MySqlTableSink sink(DataSource pool) {
    MySqlTableSink sink = MySqlTableSink.into(pool);
    sink = followSchema ? sink.followingSchema() : sink;
    return initializedTarget ? sink.initializedTarget() : sink;
  }
}
