package io.sharedcapture.sink.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.values.internal.row.Schemas;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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
    TenantEvents tenant = route.tenant() == null ? null : new TenantEvents(target, route);
    if (event instanceof TableEvent.LoadBegan load) {
      Masks.on(event.schema().name(), target.settings()).checkRenames(route, load.origins());
    }
    if (event instanceof TableEvent.Altered altered) {
      alter(altered, tenant);
    } else if (event instanceof TableEvent.Truncated) {
      truncate(Feed.find(target, route).table());
    } else if (tenant != null) {
      tenant.load(event);
    } else if (event instanceof TableEvent.Started) {
      new Loads(target, route).beginWithoutLoad();
    } else if (event instanceof TableEvent.LoadBegan) {
      new Loads(target, route).begin(event.version());
    } else if (event instanceof TableEvent.LoadEnded) {
      new Loads(target, route).end();
    }
  }

  private void alter(TableEvent.Altered event, @Nullable TenantEvents tenant) throws SQLException {
    Masks masks = Masks.on(event.schema().name(), target.settings());
    masks.checkRenames(route, event.origins());
    TableSchema before = masks.apply(event.before());
    Feed feed = Feed.find(target, route.with(before));
    // Another subscription's start can have corrected the source's indexes without an event.
    TableSchema followed = feed.claim().schema();
    boolean useFollowed =
        tenant == null && !feed.replacing() && Schemas.haveSameRows(followed, before);
    Alteration alteration =
        new Alteration(
            useFollowed ? followed : before,
            route.schema(),
            event.origins(),
            feed.claim().proof(event.version()),
            true,
            event.zone());
    List<String> passed = namesPassedOn(event);
    if ((!passed.isEmpty() || !event.isAdditive())
        && target.settings().filters().stream()
            .anyMatch(filter -> filter.tables().matches(event.schema().name()))) {
      target.context().refresh(route.subscription()); // An empty copy can lack rows too.
    } else if (masks.touchNewColumns(event) || passed.stream().anyMatch(masks::cover)) {
      target.refresh(route, feed.table());
    }
    if (tenant != null) {
      tenant.alter(feed, alteration, event.version());
    } else {
      alter(feed, alteration);
    }
  }

  /**
   * Returns the names under which a predicate or a mask now finds values that it has not seen
   * there.
   */
  private static List<String> namesPassedOn(TableEvent.Altered event) {
    return event.schema().columnNames().stream()
        .filter(
            name ->
                event.origins().containsKey(name)
                    ? !name.equalsIgnoreCase(event.origins().get(name))
                    : event.before().indexOf(name) >= 0)
        .toList();
  }

  private void alter(Feed feed, Alteration alteration) throws SQLException {
    Feed altered = feed;
    if (target.settings().follows()) {
      follow(feed, alteration);
      altered = Feed.find(target, route);
      Feed.requireFit(route, altered.table());
    } else {
      Optional<String> fault = Feed.fault(route.schema(), feed.table());
      if (fault.isPresent()) {
        throw holdAgain(fault.get(), "Alter the table, and resume the subscription again.");
      } else if (feed.sweeping() && !WrittenKeys.survive(alteration)) {
        throw holdAgain("had its key changed during a reload", "Reload the subscription again.");
      }
    }
    if (!altered.replacing()) {
      new Claims(target, route).save(new Claims.Claim(feed.claim().token(), route.schema()));
    }
  }

  private void follow(Feed feed, Alteration alteration) throws SQLException {
    Optional<Target.Work> ddl = feed.table().plan(target, route, alteration);
    if (ddl.isEmpty()) {
      return;
    }
    if (!feed.sweeping()) {
      ddl.get().run();
    } else if (feed.replacing()
        || !WrittenKeys.survive(alteration)
        || !target.succeeds(route, ddl.get())) {
      // Rows from before the reload, or the keys noted since, do not take the new definition.
      new Successor(target, route.with(alteration.before())).takeWrittenRows();
      follow(Feed.find(target, route), alteration);
    }
  }

  private void truncate(TargetTable table) throws SQLException {
    if (target.settings().follows() && route.tenant() == null) {
      table.truncate(target);
    } else if (target.settings().follows()) {
      target.update(
          "DELETE FROM " + target.quoted(table.name()) + " WHERE " + target.scope(route, table));
    } else if (!target.hasNoRows(route, table)) {
      throw holdAgain(
          "still has rows, and its source was truncated",
          (route.tenant() == null ? "Empty the table" : "Delete this tenant's rows")
              + ", and resume the subscription again.");
    }
  }

  /** With this reason, the next resume hands the sink the event again. */
  private RuntimeException holdAgain(String fault, String remedy) {
    return route.stop(Reason.SCHEMA_CHANGED, fault, remedy);
  }
}
