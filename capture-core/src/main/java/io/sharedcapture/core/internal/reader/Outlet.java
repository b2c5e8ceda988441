package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where an assembler puts what it has read. */
abstract class Outlet {

  /** Notes that a transaction is being read, which for a huge one takes long. */
  abstract void begin(Origin transaction);

  /** Stores part of a transaction that has not ended. It moves no resume point by itself. */
  abstract void stage(List<Piece> pieces);

  /**
   * Takes all that lies before a place between two transactions.
   *
   * @param prepared how many XA transactions are undecided there
   */
  abstract void add(Outcome outcome, @Nullable Origin origin, EventEnd end, long prepared);

  /** Notes that the source has nothing more to send. */
  abstract void idle();

  abstract ResumePoint readSoFar();
}
