package io.sharedcapture.store.internal.reading;

import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that the store holds about one subscription's reading, as of one snapshot.
 *
 * @param cursor null if the subscription has not started, or has lost that row
 * @param skips the versions that an operator has kept from the sink
 * @param start where the present generation begins; null if that boundary is missing
 */
public record Seat(
    Registration subscription,
    @Nullable CursorRow cursor,
    Set<Long> skips,
    @Nullable Bookmark start) {

  /** Returns the cursor that the store keeps, or null if it is missing or altered. */
  public @Nullable Bookmark released() {
    return cursor == null ? null : cursor.released();
  }
}
