package io.sharedcapture.source.internal;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.state.Bookmark;

/** A place to go on from, and how the member comes to it. */
sealed interface Move {
  Bookmark to();

  /** Where the sink is. */
  record Stay(Bookmark to) implements Move {}

  /** Back, on an operator's order. */
  record Rewind(Bookmark to, Bookmark order) implements Move {}

  /** Past a stop to a boundary. It is put on record before it is made. */
  record Jump(Bookmark to, Problem past) implements Move {}
}
