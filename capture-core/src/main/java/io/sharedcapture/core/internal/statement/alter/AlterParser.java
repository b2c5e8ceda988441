package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Tokens;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.TableSchema;

/** Reads the actions of an ALTER TABLE. It knows none yet, so each is a gap. */
public final class AlterParser {
  public AlterParser(Tokens in, Session session, TableSchema before) {}

  public Alteration alterTable() {
    throw UnreadableException.syntax();
  }

  public Alteration createIndex() {
    throw UnreadableException.syntax();
  }

  public Alteration dropIndex() {
    throw UnreadableException.syntax();
  }
}
