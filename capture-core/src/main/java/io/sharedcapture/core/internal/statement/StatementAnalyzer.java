package io.sharedcapture.core.internal.statement;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sharedcapture.core.internal.statement.Effect.GapOnAll;
import io.sharedcapture.core.internal.statement.Statement.Effects;
import io.sharedcapture.core.internal.statement.alter.AlterSettings;
import io.sharedcapture.core.internal.statement.syntax.ClientCharset;
import io.sharedcapture.core.internal.statement.syntax.SqlMode;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Says what each QUERY event means. Give it every such event, in binlog order, from one thread.
 * What it cannot read becomes a gap.
 */
public final class StatementAnalyzer {
  private static final byte[] BEGIN = "BEGIN".getBytes(US_ASCII);
  private static final Set<String> WRITES =
      Set.of("INSERT", "REPLACE", "UPDATE", "DELETE", "WITH", "LOAD");
  private static final Set<String> HARMLESS =
      Set.of("GRANT", "REVOKE", "FLUSH", "ANALYZE", "INSTALL", "UNINSTALL", "RELEASE");

  private final SealedTables sealed;
  private final SourceCatalog catalog;
  private boolean inXa;

  public StatementAnalyzer(SealedTables sealed, SourceCatalog catalog) {
    this.sealed = sealed;
    this.catalog = catalog;
  }

  /** Says whether a QUERY event's body is the server's {@code BEGIN}. Allocates nothing. */
  public static boolean isBegin(byte[] body, int length) {
    return QueryEvent.hasText(body, length, BEGIN);
  }

  /**
   * Returns the event's meaning.
   *
   * @param place where the event begins, or the compressed transaction that holds it
   * @throws io.sharedcapture.error.CaptureException if a look-up fails. The same event can be given
   *     again.
   */
  public Statement analyze(QueryEvent event, BinlogPlace place) {
    try {
      // The server writes these statements itself, in UTF-8 whatever the client uses.
      TokenCursor generated = tokens(event, ClientCharset.UTF8);
      if (generated.accept("BEGIN")) {
        return new Statement.Begin();
      } else if (generated.accept("COMMIT")) {
        return new Statement.Commit();
      } else if (generated.accept("SAVEPOINT")) {
        return new Statement.Savepoint(savepoint(generated));
      } else if (generated.accept("ROLLBACK", "TO")) {
        return new Statement.RollbackTo(savepoint(generated));
      } else if (generated.accept("ROLLBACK")) {
        return new Statement.Rollback();
      } else if (generated.accept("XA")) {
        Statement step = xa(generated);
        inXa = step instanceof Statement.XaStart;
        return step;
      }
      return effects(
          event, place, tokens(event, new ClientCharset(charset(event.clientCollation()))));
    } catch (UnreadableException e) {
      return gapOnAll("A logged statement may have changed any table: " + e.why() + ".");
    }
  }

  private Effects effects(QueryEvent event, BinlogPlace place, TokenCursor in) {
    if (in.atEnd() || in.at(";") || in.atAny(HARMLESS) || isAccountSetting(in)) {
      return new Effects(List.of(), false);
    }
    if (in.atAny(WRITES)) {
      LoggedWrites writes = new LoggedWrites(sealed, catalog, place);
      // The databases bound only the tables that are sealed now, and XA may commit after others
      // are.
      return new Effects(List.of(writes.effect(in, inXa ? Set.of() : event.databases())), false);
    }
    if (in.at("SELECT") || in.at("DO")) {
      return gapOnAll(LoggedWrites.CALLS_FUNCTION);
    }
    return new DefinitionStatement(in, event, session(event), sealed, catalog, place).effects();
  }

  /**
   * Returns what a statement does to foreign keys and their parents.
   *
   * @param parents gives the definitions that are to be followed
   */
  public List<KeyChange> keyChanges(
      QueryEvent event, Function<TableName, @Nullable TableSchema> parents) {
    try {
      TokenCursor in = tokens(event, new ClientCharset(charset(event.clientCollation())));
      return new KeyStatement(in, session(event), parents).changes();
    } catch (UnreadableException e) {
      return List.of(); // It is a gap on all tables.
    }
  }

  private AlterSettings session(QueryEvent event) {
    return new AlterSettings(
        new SqlMode(event.sqlMode()),
        charset(event.clientCollation()),
        charset(event.connectionCollation()),
        event.utf8mb4Collation(),
        event.explicitTimestampDefaults(),
        event.timeZone(),
        catalog::systemTimeZone,
        catalog::collations);
  }

  private static boolean isAccountSetting(TokenCursor in) {
    return in.at("SET", "PASSWORD") || in.at("SET", "DEFAULT", "ROLE");
  }

  private String savepoint(TokenCursor in) {
    String name = in.identifier();
    return NameCase.isAscii(name) ? name.toUpperCase(Locale.ROOT) : catalog.savepointKey(name);
  }

  private static Statement xa(TokenCursor in) {
    return switch (in.next().word()) {
      case "START", "BEGIN" -> new Statement.XaStart(xid(in));
      case "END" -> new Statement.XaEnd();
      case "COMMIT" -> new Statement.XaCommit(xid(in));
      case "ROLLBACK" -> new Statement.XaRollback(xid(in));
      default -> throw UnreadableException.syntax();
    };
  }

  /** An XA_PREPARE event keeps only the low 32 bits of the format, so the id does too. */
  private static String xid(TokenCursor in) {
    byte[] gtrid = in.bytes();
    byte[] bqual = in.accept(",") ? in.bytes() : new byte[0];
    int format = in.accept(",") ? new BigDecimal(in.number()).intValue() : 1;
    return Statement.xid(format, gtrid, bqual);
  }

  /** Only a collation that was added to the server needs a look-up. */
  private MySqlCharset charset(int collation) {
    return MySqlCharset.ofCollationId(collation)
        .orElseGet(() -> catalog.collations().withId(collation).charset());
  }

  private static TokenCursor tokens(QueryEvent event, ClientCharset charset) {
    return new TokenCursor(event.text(), charset, new SqlMode(event.sqlMode()), event.database());
  }

  private static Effects gapOnAll(String cause) {
    return new Effects(List.of(new GapOnAll(cause)), false);
  }
}
