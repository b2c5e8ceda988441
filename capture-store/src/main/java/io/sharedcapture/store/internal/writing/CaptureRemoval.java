package io.sharedcapture.store.internal.writing;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Eraser;
import io.sharedcapture.store.internal.storage.Lease;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.SubscriptionTable;
import io.sharedcapture.store.internal.storage.Tables;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Takes a capture out of its store, in steps that can be cut off and run again. */
public final class CaptureRemoval {
  private static final Problem UNDER_WAY =
      new Problem(
          Reason.STORE_DAMAGED,
          "The capture's removal was begun, and has not ended.",
          "Remove it again.");

  /**
   * What tells a capture's traces elsewhere from those of a namesake in another store.
   *
   * @param token 0 if the root row is lost
   * @param subscriptions the names by id, without those that were dropped some time ago
   */
  public record Identity(long token, String sourceUuid, Map<Long, String> subscriptions) {}

  /**
   * How a removal ended.
   *
   * @param wasLast whether the store has no capture left
   * @param leftTables whether it still has tables that nothing needs
   */
  public record Result(Identity identity, boolean wasLast, boolean leftTables) {}

  private final Storage store;

  CaptureRemoval(Storage store) {
    this.store = store;
  }

  /** Removes it, once {@code elsewhere} has removed what only the store's rows can identify. */
  public Result run(Duration lease, Consumer<Identity> elsewhere) {
    try (Lease unused =
        store.ownerLease(lease, Duration.ofSeconds(1)).orElseThrow(() -> live("reader"))) {
      store.recreateLostTables();
      if (!store.eraser().retire(UNDER_WAY)) {
        throw live("consumer");
      }
      Identity identity = store.snapshot(CaptureRemoval::identity);
      elsewhere.accept(identity);
      Eraser.Rest rest = store.eraser().erase();
      return new Result(identity, rest != Eraser.Rest.IN_USE, rest == Eraser.Rest.EMPTY);
    }
  }

  private static Identity identity(Tables tables) {
    Optional<Root> root = tables.root().find();
    return new Identity(
        root.map(Root::token).orElse(0L),
        root.map(Root::sourceUuid).orElse(""),
        tables.subscriptions().stored().stream()
            .collect(
                Collectors.toMap(SubscriptionTable.Stored::id, SubscriptionTable.Stored::name)));
  }

  private CaptureException live(String role) {
    return new CaptureException(
        Reason.OWNED_ELSEWHERE,
        "Capture " + store.name() + " has a live " + role + ", so nothing was removed.",
        "Stop every process that runs or consumes it first.");
  }
}
