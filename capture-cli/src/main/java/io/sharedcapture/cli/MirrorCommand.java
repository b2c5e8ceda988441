package io.sharedcapture.cli;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.TableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.TablePattern;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "mirror",
    description = {
      "Copy tables to MySQL or PostgreSQL, and keep the copies equal.",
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

  @Mixin CopyOptions copying = new CopyOptions();
  @Mixin RequestOptions subscription = new RequestOptions();

  @Mixin LimitOptions limits = new LimitOptions();

  @Override
  public ExitCode run(Console console) {
    List<SubscriptionRequest> requests = requests();
    ServerUrl origin = reader.state.source.url(console);
    Target copies = target.server(console);
    Substitutes substitutes = copying.substitutes(copies);
    MirrorReport report = new MirrorReport(console);
    CaptureBuilder builder =
        limits.applyTo(reader.builder(console)).listener(report::readerChanged);
    console.stopCleanly();
    try (CaptureStore named = reader.createNamedStore(builder, console);
        SharedCapture capture = (named == null ? builder : builder.store(named)).start();
        HikariDataSource pool = Target.pool(copies.forCopiesOf(origin, tables))) {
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
                      .consume(configured(copies.sink(pool, substitutes))))) {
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
    if (subscription.leavesOutExistingRows() && !initializedTarget) {
      throw UsageErrors.invalid(
          "With "
              + (subscription.changesOnly ? "--changes-only" : "--start-after")
              + ", nothing fills the copies.",
          "Add --initialized-target if they already equal their sources.");
    }
    if (copying.tenantColumn().isEmpty()) {
      requireCopiesOfTheirOwn();
    }
    return tables.names().stream()
        .map(table -> subscription.request(table.toString(), table))
        .toList();
  }

  /** Tables that clash only once they appear are stopped by the sink, one by one. */
  private void requireCopiesOfTheirOwn() {
    String remedy =
        "Mirror each into a target database of its own, or put them into one table with --merge COLUMN.";
    Map<String, TableName> byCopy = new HashMap<>();
    for (TableName table : tables.names()) {
      TableName first = byCopy.computeIfAbsent(table.table(), name -> table);
      if (!first.equals(table)) {
        throw UsageErrors.invalid(first + " and " + table + " would have the same copy.", remedy);
      }
    }
    for (TablePattern pattern : tables.patterns()) {
      if (!TableName.parse(pattern.text()).table().contains("*")) {
        throw UsageErrors.invalid(
            "All tables of " + pattern.text() + " would have the same copy.", remedy);
      }
    }
  }

  private TableSink<?> configured(TableSink<?> plain) {
    TableSink<?> sink = copying.tenantColumn().<TableSink<?>>map(plain::merging).orElse(plain);
    sink = followSchema ? sink.followingSchema() : sink;
    return initializedTarget ? sink.initializedTarget() : sink;
  }
}
