package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.binlog.DumpReader;
import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.debezium.BinlogEngine;
import io.sharedcapture.core.internal.debezium.Dump;
import io.sharedcapture.core.internal.debezium.Pipeline;
import io.sharedcapture.core.internal.load.Loaders;
import io.sharedcapture.core.internal.load.Loads;
import io.sharedcapture.core.internal.marker.ControlTable;
import io.sharedcapture.core.internal.marker.MarkerWriter;
import io.sharedcapture.core.internal.reader.Assembler;
import io.sharedcapture.core.internal.reader.Batch;
import io.sharedcapture.core.internal.reader.Outbox;
import io.sharedcapture.core.internal.reader.ReaderContext;
import io.sharedcapture.core.internal.reader.ReaderLimits;
import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.core.internal.statement.JdbcSourceCatalog;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.check.LogState;
import io.sharedcapture.store.internal.jdbc.Lease;
import io.sharedcapture.store.internal.log.LogWriter;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One run of the reader under one lease and epoch, from the resume point to the first failure. No
 * failure is mended in place: the next term starts from what the store holds.
 */
final class Term implements Pipeline {
  private static final int COMMIT_BYTES = 8 << 20;
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration ROOM_POLL = Duration.ofMillis(50);

  private final StoreParts store;
  private final CaptureSettings settings;
  private final Lease lease;
  private final HealthBoard health;
  private final Dump dump;
  private final Outbox outbox;
  private final DumpReader reader;
  private final MarkerWriter markers;
  private final Loaders loaders;
  private final Retention retention;
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();

  /** What the log held; let go of once it is claimed. */
  private @Nullable LogState state;

  private volatile @Nullable LogWriter writer;

  /** The last term could not read an event, and that refusal stands until this one is past it. */
  private volatile boolean onTrial;

  Term(StartUp startUp, Lease lease, SourceFacts facts, HealthBoard health) {
    this.store = startUp.store();
    this.settings = startUp.settings();
    this.lease = lease;
    this.health = health;
    Source source = startUp.source();
    LogState loaded = startUp.load(lease, facts);
    this.state = loaded;
    DumpStart start = source.use(sql -> Resumption.decide(sql, facts.uuid(), loaded.resumePoint()));
    this.dump = new Dump(settings.source(), facts.uuid(), start);

    ControlTable control = new ControlTable(settings.controlTable(), loaded.root().token());
    // A small budget needs small commits, since it is tested only between them.
    int commitBytes = (int) Math.min(COMMIT_BYTES, settings.logBudget() / 8);
    ReaderLimits limits =
        new ReaderLimits(settings.commitChanges(), commitBytes, settings.stagingLimit());
    Loads loads = new Loads();
    ReaderContext context =
        new ReaderContext(
            limits,
            facts::fold,
            loads,
            ids -> store.use(tables -> tables.subscriptions().find(ids)),
            new JdbcSourceCatalog(source, facts.uuid(), failure::isDone),
            this::claim);
    this.outbox = new Outbox(limits, loaded.resumePoint(), facts.uuid(), start);
    Assembler assembler = new Assembler(loaded, control, context, outbox);
    this.reader = new DumpReader(start, assembler);

    String lock = "shared_capture." + Long.toHexString(control.captureToken());
    this.markers =
        new MarkerWriter(
            store,
            control,
            facts,
            new ControlConnection(source, facts.uuid(), lock + ".markers", settings.lease()),
            assembler::dropped,
            this::fail);
    this.loaders =
        new Loaders(
            store,
            settings,
            loads,
            control,
            number ->
                new ControlConnection(
                    source, facts.uuid(), lock + ".load" + number, settings.lease()),
            this::fail);
    this.retention =
        new Retention(
            store, settings.replayWindow(), markers::seenVersion, health::logBytes, this::fail);
  }

  /** Reads until something fails or {@link #fail} is called, and returns what that was. */
  Throwable run(BinlogEngine engine) {
    try (markers;
        loaders;
        retention) {
      engine.read(dump, this);
    } catch (RuntimeException | Error e) {
      fail(e);
    }
    return failure.join();
  }

  /** Returns whether the binlog proved to be the right one, so that the log was claimed. */
  boolean hasRead() {
    return writer != null;
  }

  /** Records in the store why reading has stopped, if this term's epoch is still the last. */
  void record(Problem problem) {
    LogWriter claimed = writer;
    if (claimed != null) {
      store.use(tables -> tables.root().report(claimed.epoch(), problem));
    }
  }

  @Override
  public void read(InputStream events) throws IOException {
    reader.read(events);
  }

  @Override
  public void fail(Throwable cause) {
    failure.complete(cause);
    outbox.close();
  }

  /** What was read before a failure is whole transactions, so it is still handed out. */
  @Override
  public Optional<Batch> next() {
    try {
      while (true) {
        boolean over = failure.isDone();
        lease.check();
        Optional<Batch> batch = outbox.take(POLL);
        if (batch.isPresent() || over) {
          return batch;
        }
        boolean caughtUp = outbox.isCaughtUp();
        health.progress(outbox.unstoredChanges(), caughtUp);
        if (caughtUp) {
          endTrial();
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      fail(e);
      return Optional.empty();
    }
  }

  @Override
  public void store(Batch batch) {
    LogWriter log = Objects.requireNonNull(writer);
    if (!log.commit(batch.commit())) {
      awaitRoom(log, batch);
    }
    outbox.stored(batch);
    health.stored(batch, log.logBytes(), outbox.unstoredChanges());
    if (batch.commit().advance() != null) {
      endTrial();
    }
    if (log.logBytes() > settings.logBudget() / 2) {
      retention.hurry();
    }
  }

  @Override
  public void midAcknowledgement() {
    settings.midAcknowledgement().run();
  }

  private void claim() {
    LogWriter claimed =
        LogWriter.claim(store, lease, Objects.requireNonNull(state), settings.logBudget());
    state = null;
    writer = claimed;
    markers.start();
    loaders.start();
    retention.start();
    health.logBytes(claimed.logBytes());
    onTrial =
        health.status().problem().filter(last -> last.reason() == Reason.UNKNOWN_EVENT).isPresent();
    if (!onTrial) {
      health.set(Health.READING, null);
    }
  }

  private void endTrial() {
    if (onTrial) {
      onTrial = false;
      health.set(Health.READING, null);
    }
  }

  private void awaitRoom(LogWriter log, Batch batch) {
    BudgetNotice notice = new BudgetNotice(store, settings.logBudget());
    do {
      retention.hurry();
      notice
          .ifDue()
          .ifPresent(
              problem -> {
                health.set(Health.WAITING_FOR_ROOM, problem);
                record(problem);
              });
      health.progress(outbox.unstoredChanges(), false);
      LockSupport.parkNanos(ROOM_POLL.toNanos());
      if (failure.isDone()) {
        throw new CaptureException(
            Reason.CLOSED, "The reader stopped while it waited for room.", "Nothing is needed.");
      }
    } while (!log.commit(batch.commit()));
    health.set(Health.READING, null);
  }
}
