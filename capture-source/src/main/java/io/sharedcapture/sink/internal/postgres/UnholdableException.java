package io.sharedcapture.sink.internal.postgres;

import java.sql.SQLDataException;

/**
 * PostgreSQL cannot hold a value or a name. The message names the column and the way out, and no
 * value.
 */
public final class UnholdableException extends SQLDataException {
  private static final long serialVersionUID = 1;

  UnholdableException(String message) {
    super(message, "22000");
  }
}
