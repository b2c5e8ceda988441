package io.sharedcapture.sink.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.values.internal.row.Schemas;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Applies table events. Each is safe to repeat after a kill at any point, because MySQL's DDL
 * commits before the cursor does.
 */
public final class Events {
  private final Target target;
  private final Route route;

  private Events(Target target, Route route) {
    this.target = target;
    this.route = route;
  }

  public static void apply(Target target, TableEvent event) throws SQLException {
    Completeness known =
        Completeness.after(
            target.context().recall(event.subscription(), Completeness.class), event);
    target.context().forget(event.subscription());
    if (known != null) {
      target.context().remember(event.subscription(), known);
    }
    if (event instanceof TableEvent.Stale stale && !stale.loadFollows()) {
      throw new StopSubscriptionException(
          event.subscription(),
          new Problem(
              Reason.GAP, stale.cause(), "Reload the subscription, to bring its copy up to date."));
    } else if (event instanceof TableEvent.Dropped || event instanceof TableEvent.Stale) {
      return;
    }
    Route route = Route.of(target, event.subscription(), event.schema());
    try {
      target.dialect().exclusively(target, route, () -> new Events(target, route).dispatch(event));
    } catch (SQLException e) {
      target.throwUnlessLasting(route, e);
      throw route.unfit(
          "cannot follow its source at version "
              + event.version()
              + ": "
              + target.dialect().describe(e),
          "Mend that and resume the subscription, or reload it.");
    }
  }

  private void dispatch(TableEvent event) throws SQLException {
    if (event instanceof TableEvent.Started) {
      new Loads(target, route).beginWithoutLoad();
    } else if (event instanceof TableEvent.LoadBegan) {
      new Loads(target, route).begin(event.version());
    } else if (event instanceof TableEvent.LoadEnded) {
      new Loads(target, route).end();
    } else if (event instanceof TableEvent.Altered altered) {
      alter(Feed.find(target, route), altered);
    } else {
      truncate(Feed.find(target, route));
    }
  }

  private void alter(Feed feed, TableEvent.Altered event) throws SQLException {
    Feed altered = feed;
    if (target.settings().follows()) {
      follow(feed, event);
      altered = Feed.find(target, route);
      Feed.requireFit(route, altered.table());
    } else {
      Optional<String> fault = Feed.fault(event.schema(), feed.table());
      if (fault.isPresent()) {
        throw holdAgain(fault.get(), "Alter the table, and resume the subscription again.");
      } else if (feed.sweeping() && !WrittenKeys.survive(event)) {
        throw holdAgain("had its key changed during a reload", "Reload the subscription again.");
      }
    }
    if (!altered.replacing()) {
      new Claims(target, route).save(new Claims.Claim(feed.claim().token(), event.schema()));
    }
  }

  private void follow(Feed feed, TableEvent.Altered event) throws SQLException {
    // Another subscription's start can have corrected the source's indexes without an event.
    TableSchema followed = feed.claim().schema();
    TableSchema before =
        !feed.replacing() && Schemas.haveSameRows(followed, event.before())
            ? followed
            : event.before();
    String proof = feed.claim().proof(event.version());
    Optional<Target.Work> ddl =
        feed.table()
            .plan(
                target,
                route,
                new Alteration(before, event.schema(), event.origins(), proof, true));
    if (ddl.isEmpty()) {
      return;
    }
    if (!feed.sweeping()) {
      ddl.get().run();
    } else if (feed.replacing()
        || !WrittenKeys.survive(event)
        || !target.succeeds(route, ddl.get())) {
      // Rows from before the reload, or the keys noted since, do not take the new definition.
      new Successor(target, new Route(route.subscription(), event.before(), route.table()))
          .takeWrittenRows();
      follow(Feed.find(target, route), event);
    }
  }

  private void truncate(Feed feed) throws SQLException {
    if (target.settings().follows()) {
      feed.table().truncate(target);
    } else if (!target.isEmpty(feed.table().name())) {
      throw holdAgain(
          "still has rows, and its source was truncated",
          "Empty the table, and resume the subscription again.");
    }
  }

  /** With this reason, the next resume hands the sink the event again. */
  private RuntimeException holdAgain(String fault, String remedy) {
    return route.stop(Reason.SCHEMA_CHANGED, fault, remedy);
  }
}
