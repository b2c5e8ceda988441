package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the parts of an ALTER that concern the table as a whole. */
final class TableOptions {
  private static final Set<String> WITHOUT_EFFECT =
      Set.of(
          "AUTOEXTEND_SIZE",
          "AUTO_INCREMENT",
          "AVG_ROW_LENGTH",
          "CHECKSUM",
          "COMMENT",
          "COMPRESSION",
          "DELAY_KEY_WRITE",
          "ENCRYPTION",
          "ENGINE_ATTRIBUTE",
          "KEY_BLOCK_SIZE",
          "MAX_ROWS",
          "MIN_ROWS",
          "PACK_KEYS",
          "ROW_FORMAT",
          "SECONDARY_ENGINE",
          "SECONDARY_ENGINE_ATTRIBUTE",
          "STATS_AUTO_RECALC",
          "STATS_PERSISTENT",
          "STATS_SAMPLE_PAGES",
          "STORAGE",
          "TABLESPACE",
          "TABLE_CHECKSUM");

  private final TokenCursor in;
  private final AlterSettings session;
  private @Nullable Collation ofCharset;
  private @Nullable Collation named;
  private @Nullable Collation conversion;
  private String algorithm = "";
  private String lock = "";

  TableOptions(TokenCursor in, AlterSettings session) {
    this.in = in;
    this.session = session;
  }

  /** Reads one option, if one comes next. */
  boolean accept() {
    if (in.atAny(WITHOUT_EFFECT)) {
      in.next();
      in.accept("=");
      in.next();
    } else if (in.accept("ALGORITHM")) {
      algorithm = value();
    } else if (in.accept("LOCK")) {
      lock = value();
    } else if (in.accept("ENGINE")) {
      if (!value().equalsIgnoreCase("InnoDB")) {
        throw new UnreadableException("it moves the table to another storage engine");
      }
    } else if (in.accept("CONVERT", "TO") && acceptCharset(in)) {
      conversion = session.defaultOf(value());
      if (in.accept("COLLATE")) {
        conversion = session.collation(value());
      }
    } else {
      in.accept("DEFAULT");
      if (acceptCharset(in)) {
        ofCharset = session.defaultOf(value());
      } else if (in.accept("COLLATE")) {
        named = session.collation(value());
      } else {
        return in.acceptAny("FORCE", "SECONDARY_LOAD", "SECONDARY_UNLOAD")
            || in.accept("ENABLE", "KEYS")
            || in.accept("DISABLE", "KEYS")
            || in.accept("WITH", "VALIDATION")
            || in.accept("WITHOUT", "VALIDATION");
      }
    }
    return true;
  }

  static boolean acceptCharset(TokenCursor in) {
    return in.accept("CHARSET") || in.accept("CHARACTER", "SET") || in.accept("CHAR", "SET");
  }

  /** Returns the table's default collation after the statement. */
  String collation(String before) {
    Collation stated = named != null ? named : ofCharset;
    if (stated != null && conversion != null && !stated.equals(conversion)) {
      throw new UnreadableException("it both converts the table and sets another default");
    }
    return stated != null ? stated.name() : conversion != null ? conversion.name() : before;
  }

  /** Returns the collation to which every column is converted, if any. */
  @Nullable Collation conversion() {
    return conversion;
  }

  /** Says whether the server would have refused the statement rather than copy the table. */
  boolean forbidCopy() {
    return algorithm.equalsIgnoreCase("INSTANT")
        || algorithm.equalsIgnoreCase("INPLACE")
        || lock.equalsIgnoreCase("NONE");
  }

  private String value() {
    in.accept("=");
    return in.identifierOrString();
  }
}
