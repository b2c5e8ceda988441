package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Regroup;
import java.util.Optional;

/**
 * A request that the main reader has reached and does not answer itself, because the subscription
 * is parked or starts in the past.
 *
 * @param main where that reader stands
 * @param micros the source's time there
 */
public record Deferred(Registration intent, Boundary boundary, ResumePoint main, long micros) {

  /** Returns the order that answers it, unless it is a start, whose place must be found first. */
  public Optional<Regroup> order() {
    if (boundary instanceof Boundary.Stop stop) {
      return Optional.of(new Regroup.Stop(intent, main, stop.tableGone()));
    }
    return intent.isParked()
        ? Optional.of(new Regroup.Reload(intent, ((Boundary.Start) boundary).estimatedRows()))
        : Optional.empty();
  }
}
