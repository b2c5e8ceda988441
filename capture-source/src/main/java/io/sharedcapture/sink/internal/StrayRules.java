package io.sharedcapture.sink.internal;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.SinkContext;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.TablePattern;

/**
 * Finds a predicate or a mask whose table name may be mistyped, because the capture has no such
 * table. A table that it could have been meant for waits, rather than be copied whole and unmasked.
 */
record StrayRules(SinkSettings settings, SinkContext context) {
  void check(Route route) {
    TableName source = route.schema().name();
    if (settings.filters().stream().noneMatch(filter -> filter.tables().matches(source))) {
      settings.filters().forEach(filter -> require(filter.tables(), "predicate", route));
    }
    Masks own = Masks.on(source, settings);
    for (SinkSettings.Mask mask : settings.masks()) {
      if (route.schema().findColumn(mask.column()).isPresent() && !own.cover(mask.column())) {
        require(mask.tables(), "mask of " + mask.column(), route);
      }
    }
  }

  private void require(TablePattern tables, String rule, Route route) {
    if (!context.captures(tables)) {
      throw StopSubscriptionException.forNow(
          route.subscription(),
          new Problem(
              Reason.TARGET_UNFIT,
              "The sink has a %s for %s, and no subscription has such a table. It may be meant for %s, which waits."
                  .formatted(rule, tables.text(), route.schema().name()),
              "Correct that name, subscribe to that table, or remove the " + rule + "."));
    }
  }
}
