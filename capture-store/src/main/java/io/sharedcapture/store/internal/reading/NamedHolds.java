package io.sharedcapture.store.internal.reading;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.NamedHold;
import io.sharedcapture.store.internal.storage.Storage;
import java.time.Duration;
import java.util.Collection;

/** Makes and ends the holds that a host names. Pruning decides what they keep. */
record NamedHolds(Storage store) {
  private static final int MAX_NAME_LENGTH = 191;
  private static final Duration LONGEST = Duration.ofDays(36_500);

  void hold(String name, Collection<Bookmark> places, Duration time) {
    if (name.isBlank() || name.length() > MAX_NAME_LENGTH) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "A hold's name is blank or has over " + MAX_NAME_LENGTH + " characters.",
          "Choose another name.");
    } else if (time.isNegative()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT, "A hold's time is negative.", "Raise it.");
    }
    long millis = (time.compareTo(LONGEST) < 0 ? time : LONGEST).toMillis();
    store.write(
        tables -> {
          long now = tables.root().read().now();
          tables.holds().names(true, now).forEach(tables.holds()::delete);
          tables
              .holds()
              .save(
                  places.stream()
                      .map(
                          place ->
                              new NamedHold(
                                  name, place.subscription(), place.releasedFrame(), now + millis))
                      .toList());
        });
  }

  void end(String name) {
    store.write(tables -> tables.holds().delete(name));
  }
}
