package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Piece;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The main reader, as a {@link CatchUp} sees it. Its state belongs to whoever has the turn. */
public record MainReader(Assembler assembler, Outbox outbox) {

  boolean hasPassed(BinlogPlace place) {
    return assembler.agenda().hasPassed(place);
  }

  /**
   * Adds parked streams' changes and new places to the log, once the reader has reached a place.
   *
   * @param then runs in the same turn
   */
  Future<?> add(
      @Nullable BinlogPlace place,
      List<Outcome> outcomes,
      Map<Set<Long>, ParkedPlace> places,
      Runnable then) {
    return inTurn(
        place,
        head -> {
          // An empty one tells the batch of the head, even if the reader has added nothing to it.
          List<Outcome> all = new ArrayList<>(outcomes);
          all.add(new Outcome(0));
          all.forEach(outcome -> outcome.moveBehind(head));
          outbox.addParked(all, places, assembler.prepared().count());
          then.run();
        });
  }

  Future<?> stage(List<Piece> pieces) {
    return inTurn(null, head -> outbox.stage(pieces));
  }

  private Future<?> inTurn(@Nullable BinlogPlace place, Consumer<Outcome> work) {
    Future<?> done =
        assembler
            .agenda()
            .post(
                place,
                head -> {
                  work.accept(head);
                  return true;
                });
    assembler.agenda().serve();
    return done;
  }
}
