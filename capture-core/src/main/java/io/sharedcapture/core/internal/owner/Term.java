package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.binlog.DumpReader;
import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.boundary.BoundaryFinder;
import io.sharedcapture.core.internal.debezium.BinlogEngine;
import io.sharedcapture.core.internal.debezium.Dump;
import io.sharedcapture.core.internal.debezium.Pipeline;
import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.load.Loaders;
import io.sharedcapture.core.internal.parking.Overflow;
import io.sharedcapture.core.internal.parking.Parking;
import io.sharedcapture.core.internal.pattern.PatternWatch;
import io.sharedcapture.core.internal.reader.Assembler;
import io.sharedcapture.core.internal.reader.MainReader;
import io.sharedcapture.core.internal.reader.Outbox;
import io.sharedcapture.core.internal.reader.ReaderContext;
import io.sharedcapture.core.internal.reader.ReaderLimits;
import io.sharedcapture.core.internal.reader.SealedBatch;
import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.core.internal.statement.JdbcSourceCatalog;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.writing.LogWriter;
import io.sharedcapture.store.internal.writing.Ownership;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One run of the reader under one lease and epoch, from the resume point to the first failure. No
 * failure is mended in place: the next term starts from what the store holds.
 */
final class Term implements Pipeline {
  private static final int COMMIT_BYTES = 8 << 20;
  private static final Duration POLL = Duration.ofMillis(200);

  private final StartUp startUp;

  private final Ownership ownership;
  private final Inspection.Fit fit;
  private final HealthBoard health;
  private final long token;
  private final Dump dump;
  private final Outbox outbox;
  private final DumpReader reader;
  private final SideThreads threads;
  private final TermEnd end;

  /** What the log held; let go of once it is claimed. */
  private @Nullable LogState state;

  private volatile @Nullable Committer committer;
  private volatile Optional<Problem> doubt = Optional.empty();

  Term(
      StartUp startUp,
      Ownership ownership,
      Inspection.Fit fit,
      HealthBoard health,
      ChainCheck chains,
      Overflow overflow) {
    this.startUp = startUp;
    WriteAccess store = startUp.store();
    CaptureSettings settings = startUp.settings();
    this.ownership = ownership;
    this.fit = fit;
    SourceFacts facts = fit.source();
    this.health = health;
    Source source = startUp.source();
    LogState loaded = startUp.load(ownership, facts, chains, health.hasSeenTheCapture());
    this.state = loaded;
    this.token = loaded.root().token();
    DumpStart start = source.use(sql -> Resumption.decide(sql, facts.uuid(), loaded.resumePoint()));
    this.dump = new Dump(settings.source(), facts.uuid(), start, token);
    // A small budget needs small commits, since it is tested only between them.
    int commitBytes = (int) Math.min(COMMIT_BYTES, settings.logBudget() / 8);
    ReaderLimits limits =
        new ReaderLimits(settings.commitChanges(), commitBytes, settings.stagingLimit());
    this.outbox = new Outbox(limits, loaded.resumePoint(), facts.uuid(), start, store::isAwaited);
    this.end = new TermEnd(outbox);
    ActiveLoads loads = new ActiveLoads();
    ReaderContext context =
        new ReaderContext(
            limits,
            facts::fold,
            facts.logsCascades(),
            loads,
            ownership::subscriptions,
            new JdbcSourceCatalog(source, facts.uuid(), end::hasCome),
            this::claim);

    Assembler assembler = new Assembler(loaded, context, outbox);
    PatternWatch patterns = new PatternWatch(store, source, settings.controlTable());
    assembler.tellOfDefinitions(patterns::passed);
    this.reader = new DumpReader(start, assembler);

    BoundaryFinder boundaries =
        new BoundaryFinder(
            store,
            assembler.boundaries(),
            settings.controlTable(),
            facts,
            connection("boundaries"),
            assembler::dropped,
            end::stopNow);
    SourceWatch watch =
        new SourceWatch(
            source,
            // It fences nothing, so it need not outwait an earlier term's session that went silent.
            connection("commits" + Long.toHexString(RandomIds.next())),
            startUp.visibility(),
            ControlConnection.lock(token, Watermark.WAITERS),
            store::isLockHeld,
            outbox,
            patterns::mayHaveListeners);
    source.use(watch::look);
    this.threads =
        new SideThreads(
            new LagNotice(health, watch::freshness),
            boundaries,
            new Loaders(
                store,
                settings,
                loads,
                assembler.windows(),
                overflow::hasRoomForLoads,
                number -> connection("load" + number),
                end::stopNow),
            new Retention(
                store,
                settings.replayWindow(),
                boundaries::seenVersion,
                chains,
                health::logBytes,
                end::stopNow),
            watch,
            patterns,
            new Parking(
                new Parking.Setup(
                    store,
                    settings,
                    source,
                    facts,
                    limits,
                    failure -> new Endings(startUp).toFailure(failure).problem()),
                overflow,
                new MainReader(assembler, outbox),
                end::regroup,
                end::stopNow));
  }

  /** Reads until something fails or {@link #stop} is called, and returns what that was. */
  Throwable run(BinlogEngine engine) {
    try (threads) {
      engine.read(dump, this);
    } catch (RuntimeException | Error e) {
      fail(e);
    }
    if (SqlErrors.isOutOfSpace(end.cause())) {
      threads.retention().makeRoom();
    }
    return end.cause();
  }

  /**
   * Carries out the orders for which the term has ended, and returns whether there was anything to
   * do.
   */
  boolean regroup() {
    return !end.orders().isEmpty() && ownership.regroup(end.orders());
  }

  void stop(Throwable why) {
    end.stopNow(why);
  }

  /** See {@link Outbox#storeAt}. */
  void storeAt(BinlogPlace place) {
    outbox.storeAt(place);
  }

  /** Returns whether the binlog proved to be the right one, so that the log was claimed. */
  boolean hasRead() {
    return committer != null;
  }

  @Override
  public void read(InputStream events) throws IOException {
    reader.read(events);
  }

  @Override
  public void fail(Throwable cause) {
    end.stopReading(cause);
  }

  @Override
  public void doubt(Optional<Problem> why) {
    doubt = why;
  }

  /** What was read before a failure is whole transactions, so it is still handed out. */
  @Override
  public Optional<SealedBatch> next() {
    try {
      while (true) {
        boolean over = end.hasCome();
        ownership.check();
        warn();
        Optional<SealedBatch> batch = outbox.take(POLL);
        if (batch.isPresent() || over) {
          return batch;
        }
        health.progress(outbox.unstoredChanges());
        if (outbox.isCaughtUp()) {
          Objects.requireNonNull(committer).madeProgress();
        }
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      fail(e);
      return Optional.empty();
    }
  }

  @Override
  public void store(SealedBatch batch) {
    Objects.requireNonNull(committer).store(batch);
  }

  private void warn() {
    Stream<Problem> passing =
        Stream.of(doubt, threads.watch().warning(), threads.parking().warning())
            .flatMap(Optional::stream);
    health.warn(Stream.concat(fit.warnings().stream(), passing).toList());
  }

  private ControlConnection connection(String role) {
    return new ControlConnection(
        startUp.source(),
        fit.source().uuid(),
        ControlConnection.lock(token, role),
        startUp.settings().lease());
  }

  private void claim() {
    Problem standing = health.beginTerm();
    LogWriter claimed =
        ownership.claim(Objects.requireNonNull(state), startUp.settings().logBudget(), standing);
    state = null;
    committer = new Committer(startUp, claimed, threads, health, outbox, end, standing);
    threads.start(claimed);
    health.logBytes(claimed.logBytes());
    if (standing == null) {
      health.set(Health.READING, null);
    }
  }
}
