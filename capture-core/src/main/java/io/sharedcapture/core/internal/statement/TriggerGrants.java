package io.sharedcapture.core.internal.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.internal.statement.syntax.ClientCharset;
import io.sharedcapture.core.internal.statement.syntax.SqlMode;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.schema.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Where an account has the {@code TRIGGER} privilege, without which the server hides triggers and
 * does not say so. {@code SHOW GRANTS} is the only listing that includes the active roles.
 */
final class TriggerGrants {
  private record DatabaseGrant(String pattern, boolean triggers) {}

  private final boolean literalDatabases;
  private final boolean foldsNames;
  private final Set<String> revoked = new HashSet<>();
  private final List<DatabaseGrant> databases = new ArrayList<>();
  private final Set<TableName> tables = new HashSet<>();
  private boolean global;

  TriggerGrants(List<String> showGrants, boolean partialRevokes, boolean foldsNames) {
    this.literalDatabases = partialRevokes;
    this.foldsNames = foldsNames;
    for (String line : showGrants) {
      read(new TokenCursor(line.getBytes(UTF_8), ClientCharset.UTF8, SqlMode.ANSI_QUOTES, ""));
    }
  }

  /** Of several grants that match a database the server uses one, so all of them must agree. */
  boolean cover(TableName table) {
    String database = fold(table.database());
    List<DatabaseGrant> matching =
        databases.stream().filter(grant -> matches(grant.pattern(), database)).toList();
    return (global && !revoked.contains(database))
        || (!matching.isEmpty() && matching.stream().allMatch(DatabaseGrant::triggers))
        || tables.contains(new TableName(database, fold(table.table())));
  }

  private void read(TokenCursor in) {
    boolean revoke = in.at("REVOKE");
    boolean triggers = false;
    while (!in.accept("ON")) {
      if (in.atEnd() || in.at("TO") || in.at("PROXY")) {
        return;
      }
      triggers |= in.at("TRIGGER") || in.at("ALL");
      in.skip();
    }
    if (in.accept("*")) {
      global |= triggers && !revoke;
      return;
    }
    String database = fold(in.identifier());
    if (!in.accept(".")) {
      return; // That was the word FUNCTION or PROCEDURE.
    }
    if (revoke) {
      if (triggers) {
        revoked.add(database);
      }
    } else if (in.at("*")) {
      databases.add(new DatabaseGrant(database, triggers));
    } else if (triggers) {
      tables.add(new TableName(database, fold(in.identifier())));
    }
  }

  private boolean matches(String pattern, String database) {
    if (literalDatabases) {
      return pattern.equals(database);
    }
    StringBuilder regex = new StringBuilder();
    boolean escaped = false;
    for (int c : pattern.codePoints().toArray()) {
      if (escaped || (c != '\\' && c != '%' && c != '_')) {
        regex.append(Pattern.quote(Character.toString(c)));
        escaped = false;
      } else if (c == '\\') {
        escaped = true;
      } else {
        regex.append(c == '%' ? ".*" : "\\p{ASCII}");
      }
    }
    return database.matches(regex.toString());
  }

  private String fold(String name) {
    return foldsNames ? NameCase.lower(name) : name;
  }
}
