package io.sharedcapture.source;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads subscriptions in commit order on the caller's own thread, for a framework that has its own
 * loop and its own checkpoints. {@link CapturedLogSource#openReader} makes one.
 *
 * <pre>{@code
 * try (LogReader reader = CapturedLogSource.named(store, "orders", "items").openReader()) {
 *   while (running) {
 *     LogReader.Polled polled = reader.poll(Duration.ofSeconds(1));
 *     save(polled.changes(), polled.event());
 *     polled.cursors().values().forEach(reader::release);
 *   }
 * }
 * }</pre>
 *
 * <p>It claims its subscriptions as a consumer does: it shows in the store's status, it obeys a
 * rewind, a skip and a reload, and it stands by while another reader has one. It returns every
 * event, whatever that means for the caller's copy.
 *
 * <p>One thread at a time polls, and any thread may call the other methods. Only the library
 * implements this interface.
 */
public interface LogReader extends AutoCloseable {
  /**
   * What one poll gave: changes, or one event, or just new cursors, or nothing.
   *
   * @param changes the changes, in commit order
   * @param event the event, if there are no changes
   * @param cursors by subscription, the place after all this, for each one that has moved
   * @param endsTransaction false if the last transaction goes on in the next poll
   */
  record Polled(
      List<Change> changes,
      Optional<TableEvent> event,
      Map<String, Cursor> cursors,
      boolean endsTransaction) {}

  /**
   * Adds a subscription, which goes on from the last cursor that was released.
   *
   * @throws io.sharedcapture.error.CaptureException with {@code SUBSCRIPTION_CONFLICT} if it has a
   *     namesake that is not drained
   */
  void add(Subscription subscription);

  /** Reads a subscription from a cursor that the caller has saved, in place of any namesake. */
  void add(Subscription subscription, Cursor after);

  /** Lets go of a subscription at the next poll. An unknown name is ignored. */
  void remove(String name);

  /**
   * Returns what comes next, and waits up to the timeout if there is nothing.
   *
   * @throws io.sharedcapture.error.CaptureException once for each subscription that stops, as at a
   *     gap, and whenever the store fails. Nothing is lost: the next poll goes on, with the others
   */
  Polled poll(Duration timeout);

  /**
   * Lets the log forget what lies before a cursor that a poll has returned. Call it once that is
   * saved durably. The store hears of it within a tenth of a second, and at {@link #close}. A
   * cursor that a later release or a rewind has overtaken is ignored.
   */
  void release(Cursor cursor);

  /**
   * Has the log keep what follows these cursors for a time, even once later ones are released, so
   * that any reader can be {@linkplain #add(Subscription, Cursor) started} at them. Call it before
   * releasing a later cursor. The hold is durable on return, and outlives this reader.
   *
   * <p>A hold never stops capture. It gives way when the log's budget is spent, and gives up loaded
   * rows when two thirds are used. Reading from its cursors then fails with {@code CURSOR_PRUNED}.
   *
   * @param name any text of up to 191 characters, to end the hold by
   */
  void hold(String name, Collection<Cursor> cursors, Duration time);

  /** Ends any reader's hold before its time. An unknown name is ignored. */
  void endHold(String name);

  /**
   * Asks the store how many changes it has that polls have yet to return, not counting loaded rows.
   */
  long backlog();

  /** Makes the poll that is waiting return, or else the next one that would wait. */
  void wakeUp();

  /** Returns each subscription's state as of the last poll, by name. It asks no server. */
  List<ConsumerStatus> status();

  /** Stores what was released, and gives up the subscriptions. */
  @Override
  void close();
}
