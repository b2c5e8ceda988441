package io.sharedcapture.sink;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.Schemas;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/**
 * Applies table events. Each is safe to repeat after a kill at any point, because DDL commits
 * before the cursor does.
 *
 * <p>DDL also frees the ledger row that fences a stale consumer. So the table's named lock is taken
 * while that row is still held, and kept to the end. A consumer that takes over cannot get past the
 * event until the old one has finished or the server has ended its session.
 */
final class Events {
  private static final int DDL_TIMEOUT_MILLIS = (int) Duration.ofHours(1).toMillis();

  private final Target target;
  private final Route route;

  private Events(Target target, Route route) {
    this.target = target;
    this.route = route;
  }

  static void apply(Target target, TableEvent event) throws SQLException {
    target.context().forget(event.subscription());
    if (event instanceof TableEvent.Dropped) {
      return;
    }
    Route route = Route.of(target, event.subscription(), event.schema());
    int waitSeconds = target.leftRunning().contains(route.table()) ? 0 : 1;
    if (target.sql().number("SELECT GET_LOCK(?, ?)", route.lockName(), waitSeconds) != 1) {
      throw route.beingAltered();
    }
    Connection connection = target.sql().connection();
    int timeout = connection.getNetworkTimeout();
    try {
      connection.setNetworkTimeout(Runnable::run, Math.max(timeout, DDL_TIMEOUT_MILLIS));
      new Events(target, route).dispatch(event);
      target.leftRunning().remove(route.table());
    } catch (SQLException e) {
      route.throwUnlessLasting(e);
      throw route.unfit(
          "cannot follow its source at version "
              + event.version()
              + ": "
              + ServerErrors.describe(e),
          "Mend that and resume the subscription, or reload it.");
    } finally {
      if (!connection.isClosed()) {
        connection.setNetworkTimeout(Runnable::run, timeout);
        target.sql().number("SELECT RELEASE_LOCK(?)", route.lockName());
      }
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
      Optional<String> fault = Fit.fault(event.schema(), feed.table());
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
    String proof = feed.claim().proof(event.version());
    if (isProven(feed.table(), proof)) {
      return;
    }
    // Another subscription's start can have corrected the source's indexes without an event.
    TableSchema followed = feed.claim().schema();
    TableSchema before =
        !feed.replacing() && Schemas.haveSameRows(followed, event.before())
            ? followed
            : event.before();
    Optional<String> statement =
        new AlterPlan(target, feed.table(), before, event.schema(), event.origins(), proof)
            .statement();
    if (statement.isEmpty()) {
      return;
    }
    if (!feed.sweeping()) {
      new Ddl(target, route).run(statement.get());
    } else if (feed.replacing()
        || !WrittenKeys.survive(event)
        || !new Ddl(target, route).succeeds(statement.get())) {
      // Rows from before the reload, or the keys noted since, do not take the new definition.
      new Successor(target, new Route(route.subscription(), event.before(), route.table()))
          .takeWrittenRows();
      follow(Feed.find(target, route), event);
    }
  }

  private boolean isProven(TargetTable table, String proof) throws SQLException {
    return target
            .sql()
            .number(
                """
                SELECT COUNT(*) FROM information_schema.columns
                WHERE table_schema = ? AND table_name = ? AND column_comment = ?""",
                table.name().database(),
                table.name().table(),
                proof)
        > 0;
  }

  private void truncate(Feed feed) throws SQLException {
    if (target.settings().follows()) {
      target.update("TRUNCATE TABLE " + feed.table().name().quoted());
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
