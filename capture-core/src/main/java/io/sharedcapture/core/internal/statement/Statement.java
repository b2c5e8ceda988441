package io.sharedcapture.core.internal.statement;

import java.util.HexFormat;
import java.util.List;

/** What a QUERY event means to the reader. */
public sealed interface Statement {
  /** Opens a transaction. */
  record Begin() implements Statement {}

  /** Commits the open transaction. */
  record Commit() implements Statement {}

  /** Rolls the open transaction back. */
  record Rollback() implements Statement {}

  /** Sets a savepoint. Two names are equal exactly when the server takes them for one. */
  record Savepoint(String name) implements Statement {}

  /** Undoes what followed the savepoint. The name has the form of {@link Savepoint#name}. */
  record RollbackTo(String name) implements Statement {}

  /** Opens an XA transaction. The id has the form that {@link #xid(int, byte[], byte[])} gives. */
  record XaStart(String xid) implements Statement {}

  /** Ends the work of the open XA transaction. An XA_PREPARE event follows. */
  record XaEnd() implements Statement {}

  /** Commits a prepared XA transaction. */
  record XaCommit(String xid) implements Statement {}

  /** Rolls a prepared XA transaction back. */
  record XaRollback(String xid) implements Statement {}

  /**
   * Any other statement. Most have no effects.
   *
   * @param effects at most one for each sealed table, besides {@link Effect.Writes} and {@link
   *     Effect.GapOnAll}
   * @param opensTransaction whether rows and a commit follow, as after {@code CREATE TABLE ...
   *     START TRANSACTION}
   */
  record Effects(List<Effect> effects, boolean opensTransaction) implements Statement {
    public Effects {
      effects = List.copyOf(effects);
    }
  }

  /** Returns the one form of an XA id, which is also how SQL spells it: {@code X'61',X'',1}. */
  static String xid(int formatId, byte[] gtrid, byte[] bqual) {
    HexFormat hex = HexFormat.of();
    return "X'%s',X'%s',%s"
        .formatted(hex.formatHex(gtrid), hex.formatHex(bqual), Integer.toUnsignedString(formatId));
  }
}
