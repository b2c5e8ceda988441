package io.sharedcapture.source.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.SinkContext;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.store.internal.state.Bookmark;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Exactly once: each target transaction locks its ledger rows and checks them before the sink
 * works, and moves them after. A commit whose outcome is unknown is settled by reading the ledger
 * again.
 */
public final class JdbcDelivery implements Delivery {
  private final JdbcSink sink;
  private final Ledger ledger;
  private final LongSupplier captureToken;
  private final Predicate<TablePattern> captured;
  private final Set<String> locked = new HashSet<>();
  private final Context context = new Context();
  private @Nullable TargetTransaction open;
  private Set<String> refreshed = Set.of();
  private long token;

  public JdbcDelivery(
      JdbcSink sink,
      String captureName,
      LongSupplier captureToken,
      Predicate<TablePattern> captured) {
    this.captured = captured;
    this.captureToken = captureToken;
    this.sink = sink;
    this.ledger = new Ledger(captureName);
  }

  @Override
  public SchemaPolicy schemaPolicy() {
    return sink.schemaPolicy();
  }

  @Override
  public boolean keepsRows() {
    return sink.keepsRows();
  }

  @Override
  public Set<String> refreshed() {
    return refreshed;
  }

  @Override
  public Map<String, String> cursors(Collection<String> subscriptions, String sourceServer)
      throws SQLException {
    context.sourceServer = sourceServer;
    subscriptions.forEach(context::forget);
    token = captureToken.getAsLong();
    return ledger.open(sink.dataSource(), subscriptions, token);
  }

  @Override
  public boolean deliver(Batch batch, List<Move> moves) throws Exception {
    write(batch, moves);
    if (batch.endsTransaction()) {
      commit(moves);
    }
    return batch.endsTransaction();
  }

  @Override
  public void write(Batch batch, List<Move> moves) throws Exception {
    TargetTransaction transaction = lock(moves);
    if (!batch.changes().isEmpty()) {
      sink.write(transaction.guarded(context), batch);
    }
  }

  @Override
  public boolean undoes() {
    return true;
  }

  @Override
  public boolean deliver(Cascades cascades, List<Move> moves) throws Exception {
    sink.onCascade(lock(moves).guarded(context), cascades);
    return deliver(new Batch(List.of(), cascades.endsTransaction()), moves);
  }

  @Override
  public void deliver(TableEvent event, Move move) throws Exception {
    sink.onEvent(lock(List.of(move)).guarded(context), event);
    commit(List.of(move));
  }

  @Override
  public void abandon() {
    locked.clear();
    context.stale.clear();
    if (open != null) {
      open.close();
      open = null;
    }
  }

  private TargetTransaction transaction() throws SQLException {
    if (open == null) {
      open = TargetTransaction.begin(sink.dataSource());
    }
    return open;
  }

  private TargetTransaction lock(List<Move> moves) throws SQLException {
    TargetTransaction transaction = transaction();
    ledger.lock(
        transaction.connection(),
        moves.stream().filter(move -> locked.add(move.subscription())).toList(),
        transaction.id());
    return transaction;
  }

  private void commit(List<Move> moves) throws SQLException {
    TargetTransaction transaction = transaction();
    refreshed = Set.copyOf(context.stale);
    ledger.move(
        transaction.connection(),
        moves.stream().map(this::asTheSinkWishes).toList(),
        transaction.id());
    ledger.sign(transaction.connection(), moves, token);
    transaction.commit();
    abandon();
  }

  private Move asTheSinkWishes(Move move) {
    return refreshed.contains(move.subscription())
        ? new Move(
            move.subscription(), move.from(), Bookmark.parse(move.to()).refreshing().toText())
        : move;
  }

  private final class Context implements SinkContext {
    private final Set<String> stale = new HashSet<>();
    private final Map<String, Map<Class<?>, Object>> memory = new HashMap<>();
    private String sourceServer = "";

    @Override
    public String captureName() {
      return ledger.captureName();
    }

    @Override
    public boolean captures(TablePattern tables) {
      return captured.test(tables);
    }

    @Override
    public String sourceServer() {
      return sourceServer;
    }

    @Override
    public void remember(String subscription, Object value) {
      memory
          .computeIfAbsent(subscription, name -> new LinkedHashMap<>(4))
          .put(value.getClass(), value);
    }

    @Override
    public <T> @Nullable T recall(String subscription, Class<T> type) {
      for (Object value : memory.getOrDefault(subscription, Map.of()).values()) {
        if (type.isInstance(value)) {
          return type.cast(value);
        }
      }
      return null;
    }

    @Override
    public void refresh(String subscription) {
      if (!locked.contains(subscription)) {
        throw new CaptureException(
            Reason.INVALID_ARGUMENT,
            "The sink asked to refresh "
                + subscription
                + ", which has no part in this transaction.",
            "Name a subscription that the batch or the event has.");
      }
      stale.add(subscription);
    }

    @Override
    public void forget(String subscription) {
      memory.remove(subscription);
    }
  }
}
