package io.sharedcapture.source.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.store.internal.scan.Mending;
import io.sharedcapture.store.internal.scan.Step;
import java.util.Optional;

/**
 * What a consumer does about the events of its tables.
 *
 * @param keepsRows whether the sink holds rows that can go stale
 */
record Policy(SchemaPolicy schemaPolicy, boolean keepsRows) {

  Mending mending() {
    if (!keepsRows) {
      return Mending.NEVER;
    }
    return switch (schemaPolicy) {
      case ADDITIVE -> Mending.OLD_COLUMNS;
      case HOLD -> Mending.ALL_COLUMNS;
      case FOLLOW -> Mending.ALSO_LOST_CHANGES;
    };
  }

  /** Returns why it holds before a step, if it does. */
  Optional<Problem> objection(Step.Event step) {
    return step.judged().stream().filter(this::holdsAt).findFirst().map(Policy::holdingAt);
  }

  private boolean holdsAt(TableEvent event) {
    if (schemaPolicy == SchemaPolicy.FOLLOW) {
      return false;
    } else if (event instanceof TableEvent.Altered altered) {
      return schemaPolicy == SchemaPolicy.HOLD || !altered.isAdditive();
    } else if (event instanceof TableEvent.Stale stale) {
      return schemaPolicy == SchemaPolicy.HOLD || (keepsRows && !stale.onlyNewColumns());
    }
    // A dropped table leaves nothing behind in a sink that keeps no rows.
    return event instanceof TableEvent.Truncated
        || (event instanceof TableEvent.Dropped
            && (keepsRows || schemaPolicy == SchemaPolicy.HOLD));
  }

  private static Problem holdingAt(TableEvent event) {
    if (event instanceof TableEvent.Stale stale) {
      return new Problem(
          Reason.SCHEMA_CHANGED,
          stale.cause() + " The sink does not follow that.",
          "Nothing is lost. Resume the subscription"
              + (stale.loadFollows() ? ", which also loads the rows again" : "")
              + ". A sink that keeps no rows should be made with appending(), and one that follows schema changes does not stop here.");
    }
    String what =
        event instanceof TableEvent.Altered
            ? "altered"
            : event instanceof TableEvent.Truncated ? "truncated" : "dropped";
    return new Problem(
        Reason.SCHEMA_CHANGED,
        "Table " + event.schema().name() + " was " + what + ", and the sink does not follow that.",
        "Nothing is lost. Adapt the target and resume the subscription, or use a sink that follows schema changes.");
  }
}
