package io.sharedcapture.store.internal.scan;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides whether reading can go on from a cursor. */
public final class CursorCheck {
  private static final String REMEDY = "Reload the subscription, or rewind it to its start.";

  private CursorCheck() {}

  /** Returns where a subscription's present generation begins. */
  public static Bookmark start(Tables tables, Registration row) {
    Link barrier =
        tables
            .frames()
            .link(row.range().startFrame())
            .orElseThrow(() -> new CaptureException(noStart(row), null));
    return Bookmark.before(barrier.header(), row.generation());
  }

  public static Problem noStart(Registration row) {
    return Problems.damage("The start of " + row.name() + " is missing.");
  }

  /** Checks many cursors in a few queries, and returns the problems by subscription. */
  public static Map<Long, Problem> all(Tables tables, Map<Registration, Bookmark> cursors) {
    Forks forks = tables.parking().forks();
    // A row that was read before its stream forked names the parent.
    Map<Long, Long> streams = new HashMap<>();
    cursors.keySet().forEach(row -> streams.put(row.id(), row.range().stream()));
    if (!forks.isEmpty()) {
      tables
          .subscriptions()
          .find(streams.keySet())
          .forEach(row -> streams.put(row.id(), row.range().stream()));
    }
    cursors.forEach(
        (row, cursor) ->
            streams.computeIfPresent(
                row.id(), (id, own) -> forks.after(own, cursor.releasedFrame()).stream()));
    Map<Long, Chain> chains = tables.streams().find(Set.copyOf(streams.values()));
    Map<Long, Link> links =
        tables
            .frames()
            .links(cursors.values().stream().map(each -> each.frame().number()).toList());
    Map<Long, Problem> problems = new HashMap<>();
    cursors.forEach(
        (row, cursor) ->
            check(
                    row,
                    cursor,
                    chains.get(streams.get(row.id())),
                    links.get(cursor.frame().number()))
                .ifPresent(problem -> problems.put(row.id(), problem)));
    return problems;
  }

  public static Optional<Problem> one(Tables tables, Registration row, Bookmark cursor) {
    return all(tables, Map.of(row, cursor)).values().stream().findFirst();
  }

  /**
   * Returns why a cursor cannot be used, if it cannot.
   *
   * @param link the stored frame that has the cursor's number, if there is one
   */
  public static Optional<Problem> check(
      Registration row, Bookmark cursor, @Nullable Chain chain, @Nullable Link link) {
    long number = cursor.frame().number();
    if (cursor.subscription() != row.id()) {
      return mismatch(row, "belongs to another subscription, or to an earlier one of that name");
    } else if (chain == null) {
      return Optional.of(Problems.damage("The log of " + row.name() + " is missing."));
    } else if (cursor.ended()
        && number == row.range().stopFrame()
        && link != null
        && link.ref().equals(cursor.frame())) {
      return Optional.empty();
    } else if (number > chain.head().number()) {
      return mismatch(row, "lies past the log's head, as after a restore of the store");
    } else if (cursor.releasedFrame() < chain.floor().number()) {
      return Optional.of(pruned(row.name()));
    }
    boolean matches =
        number == chain.floor().number()
            ? chain.floor().equals(cursor.frame())
            : link != null
                && link.header().stream() == chain.stream()
                && link.ref().equals(cursor.frame());
    return matches
        ? Optional.empty()
        : mismatch(
            row, "names a place that the log does not have, as after a restore of the store");
  }

  public static Problem pruned(String name) {
    return new Problem(
        Reason.CURSOR_PRUNED,
        "What follows that place in " + name + " is no longer kept.",
        "Reload the subscription.");
  }

  private static Optional<Problem> mismatch(Registration row, String why) {
    return Optional.of(
        new Problem(
            Reason.CURSOR_MISMATCH, "The cursor of " + row.name() + " " + why + ".", REMEDY));
  }
}
