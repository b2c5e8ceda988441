package io.sharedcapture.store.internal.registry;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.log.Freshness;
import io.sharedcapture.store.internal.log.Root;
import io.sharedcapture.store.internal.log.Tables;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What a reader leaves in the store for other processes: its problem, and how far behind it is. */
public record ReaderNotes(StoreParts store) {
  /** A row of {@code capture_reader}. */
  private record Note(long completeTo, long behindEpoch) {
    static final Note NONE = new Note(0, 0);
  }

  /** Records or clears the problem of the capture's owner, unless another has taken over. */
  public void report(Root.Epoch epoch, @Nullable Problem problem) {
    store.use(tables -> tables.root().report(epoch, problem));
  }

  /** Records why a process could not read, unless another is reading. */
  public void reportIfUnowned(Problem problem) {
    store.use(tables -> tables.root().reportIfFree(store.ownerLock(), problem));
  }

  /** Records how far the owner has come. */
  public int note(Sql sql, Root.Epoch epoch, long completeTo, boolean behind) throws SQLException {
    return sql.update(
        """
        INSERT INTO capture_reader (capture, complete_to, behind_epoch) VALUES (?, ?, ?) AS new
        ON DUPLICATE KEY UPDATE behind_epoch = new.behind_epoch,
          complete_to = IF(new.complete_to = 0, capture_reader.complete_to, new.complete_to)""",
        store.tables(sql).capture(),
        completeTo,
        behind ? epoch.token() : 0L);
  }

  /** Returns how up to date the log is, as far as the store shows. It must have format 2. */
  public Freshness freshness() {
    return store.snapshot(
        tables -> {
          Root root = tables.root().find().orElse(null);
          return root == null
              ? new Freshness(0, true)
              : freshness(tables, root, store.isOwned(tables.sql()), true);
        });
  }

  /**
   * A reader that is live, has no problem and has not said that it is behind is keeping up. For any
   * other, the log is complete up to its note or its last stored transaction, whichever is later.
   */
  static Freshness freshness(Tables tables, Root root, boolean owned, boolean hasNotes)
      throws SQLException {
    Note note = hasNotes ? note(tables) : Note.NONE;
    long completeTo = Math.max(note.completeTo(), root.headPosition() / 1000);
    boolean behind =
        note.behindEpoch() == root.epoch().token()
            && root.now() - completeTo >= Freshness.NEGLIGIBLE.toMillis();
    return new Freshness(completeTo, owned && root.readerProblem() == null && !behind);
  }

  private static Note note(Tables tables) throws SQLException {
    return tables
        .sql()
        .first(
            "SELECT complete_to, behind_epoch FROM capture_reader WHERE capture = ?",
            row -> new Note(row.getLong(1), row.getLong(2)),
            tables.capture())
        .orElse(Note.NONE);
  }
}
