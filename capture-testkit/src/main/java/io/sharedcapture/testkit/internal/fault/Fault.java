package io.sharedcapture.testkit.internal.fault;

import static io.sharedcapture.testkit.internal.Await.PATIENCE;

import io.sharedcapture.testkit.internal.Await;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * One armed rule of a {@link FaultProxy}. It fires at most once. Ending it before it has fired
 * disarms it, and only the first of {@link #release}, {@link #drop} and {@link #close} counts.
 * Thread-safe.
 */
public final class Fault implements AutoCloseable {

  private final String description;
  private final CompletableFuture<Peer> victim = new CompletableFuture<>();
  private final CompletableFuture<Boolean> goOn = new CompletableFuture<>();
  private final CompletableFuture<Boolean> accepted = new CompletableFuture<>();

  Fault(String description) {
    this.description = description;
  }

  /** Returns whether the fault has struck a connection. */
  public boolean fired() {
    return victim.isDone();
  }

  /** Returns the connection that was struck. Throws an AssertionError if none is in a minute. */
  public Peer awaitFired() {
    return awaitFired(PATIENCE);
  }

  /** Like {@link #awaitFired()}, with a limit of the caller's. */
  public Peer awaitFired(Duration limit) {
    return await(victim, limit, "The fault did not fire");
  }

  /**
   * Waits for the server's answer to the request that the fault struck, whether or not the client
   * gets it. Throws an AssertionError if none comes in a minute, as after {@link #drop}.
   *
   * @return false if the answer was an error
   */
  public boolean awaitServerReply() {
    return await(accepted, PATIENCE, "The server did not answer");
  }

  /** Forwards whatever was held, and lets the connection go on. */
  public void release() {
    goOn.complete(true);
  }

  /** Discards whatever was held and closes both sides, so an open transaction rolls back. */
  public void drop() {
    goOn.complete(false);
  }

  /** The same as {@link #release}. */
  @Override
  public void close() {
    release();
  }

  boolean isEnded() {
    return goOn.isDone();
  }

  void onDrop(Runnable action) {
    var unused =
        goOn.thenAccept(
            released -> {
              if (!released) {
                action.run();
              }
            });
  }

  void fire(Peer peer) {
    victim.complete(peer);
  }

  void serverReplied(boolean withoutError) {
    accepted.complete(withoutError);
  }

  /** Blocks until the test ends the fault, and returns whether the connection goes on. */
  boolean awaitVerdict() {
    return goOn.join();
  }

  private <T> T await(CompletableFuture<T> result, Duration limit, String failure) {
    if (!Await.within(limit, result::isDone)) {
      throw new AssertionError(failure + " within " + limit.toMillis() + " ms: " + description);
    }
    return result.join();
  }

  @Override
  public String toString() {
    return description;
  }
}
