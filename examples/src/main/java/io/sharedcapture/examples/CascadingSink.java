package io.sharedcapture.examples;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.Sink;
import java.util.Map;

/** A sink that repeats the cascades which MySQL 8 does not log. */
abstract class CascadingSink implements Sink {
  /** Rows that can be found by the values of some columns. */
  interface Index {
    void deleteWhere(Map<String, Object> values);

    void updateWhere(Map<String, Object> values, Map<String, Object> newValues);
  }

  private final Index index;

  CascadingSink(Index index) {
    this.index = index;
  }

  @Override
  public void onCascade(Cascades cascades) {
    for (TableEvent.Cascaded event : cascades.events()) {
      for (TableEvent.Cascaded.Match match : event.matches()) {
        if (match.set() == null) {
          index.deleteWhere(match.where().toMap());
        } else {
          index.updateWhere(match.where().toMap(), match.set().toMap());
        }
      }
    }
  }
}
