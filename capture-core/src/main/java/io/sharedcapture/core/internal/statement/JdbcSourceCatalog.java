package io.sharedcapture.core.internal.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Looks things up in {@code information_schema}. Only collations are cached. Not thread-safe.
 *
 * <p>Answers are precise for an account with {@code SELECT} and {@code TRIGGER} on the tables
 * concerned, and err toward a gap for one without.
 */
public final class JdbcSourceCatalog implements SourceCatalog {
  /**
   * Opens a connection to the source for one look-up, which closes it. It should be a new one: a
   * connection keeps the global privileges that its account had when it was opened.
   */
  @FunctionalInterface
  public interface Connector {
    Connection open() throws SQLException;
  }

  private interface LookUp<T> {
    T run(Connection connection) throws SQLException;
  }

  private interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private record Cascade(TableName parent, TableName child, boolean parentHidden) {}

  private static final int TIMEOUT_SECONDS = 30;

  private static final String RELATION =
      """
      SELECT t.table_type, EXISTS (SELECT 1 FROM information_schema.triggers
                                   WHERE event_object_schema = ? AND event_object_table = ?)
      FROM information_schema.tables t WHERE t.table_schema = ? AND t.table_name = ?""";

  private static final String CASCADES =
      """
      SELECT k.unique_constraint_schema, k.referenced_table_name, k.constraint_schema, k.table_name,
        NOT EXISTS (SELECT 1 FROM information_schema.tables t
                    WHERE t.table_schema = k.unique_constraint_schema
                      AND t.table_name = k.referenced_table_name)
      FROM information_schema.referential_constraints k
      WHERE k.update_rule NOT IN ('RESTRICT', 'NO ACTION')
         OR k.delete_rule NOT IN ('RESTRICT', 'NO ACTION')""";

  private static final String COLLATIONS =
      "SELECT id, collation_name, is_default = 'Yes' FROM information_schema.collations";

  private static final String WEIGHTS =
      "SELECT HEX(WEIGHT_STRING(CONVERT(UNHEX(?) USING utf8mb3)))";

  private final Connector source;
  private @Nullable Collations collations;

  public JdbcSourceCatalog(Connector source) {
    this.source = source;
  }

  @Override
  public Map<TableName, Relation> relations(Collection<TableName> names) {
    return lookUp(
        connection -> {
          TriggerGrants grants = grants(connection);
          Map<TableName, Relation> relations = new HashMap<>();
          for (TableName name : names) {
            String[] twice = {name.database(), name.table(), name.database(), name.table()};
            List<Relation> found =
                query(connection, RELATION, row -> relation(row, grants.cover(name)), twice);
            relations.put(name, found.isEmpty() ? Relation.MISSING : found.get(0));
          }
          return relations;
        });
  }

  /** A parent that the account cannot see may itself be the child of any table. */
  @Override
  public Set<TableName> cascadesFrom(Collection<TableName> tables) {
    return lookUp(
        connection -> {
          UnaryOperator<TableName> fold = foldsNames(connection) ? NameCase::lower : name -> name;
          List<Cascade> cascades = query(connection, CASCADES, JdbcSourceCatalog::cascade);
          Set<TableName> changing = new HashSet<>(tables.stream().map(fold).toList());
          Set<TableName> reached = new LinkedHashSet<>();
          int before;
          do {
            before = reached.size();
            for (Cascade cascade : cascades) {
              if (cascade.parentHidden() || changing.contains(fold.apply(cascade.parent()))) {
                changing.add(fold.apply(cascade.child()));
                reached.add(cascade.child());
              }
            }
          } while (reached.size() > before);
          return reached;
        });
  }

  @Override
  public Set<String> triggers(String database) {
    String sql = "SELECT trigger_name FROM information_schema.triggers WHERE trigger_schema = ?";
    return lookUp(
        connection -> Set.copyOf(query(connection, sql, row -> row.getString(1), database)));
  }

  @Override
  public Collations collations() {
    if (collations == null) {
      collations =
          new Collations(
              lookUp(connection -> query(connection, COLLATIONS, JdbcSourceCatalog::collation)));
    }
    return collations;
  }

  @Override
  public String savepointKey(String name) {
    String hex = HexFormat.of().formatHex(name.getBytes(UTF_8));
    String weights =
        lookUp(connection -> query(connection, WEIGHTS, r -> r.getString(1), hex)).get(0);
    StringBuilder key = new StringBuilder();
    for (int i = 0; i < weights.length(); i += 4) {
      key.append((char) HexFormat.fromHexDigits(weights, i, i + 4));
    }
    return key.toString();
  }

  private static TriggerGrants grants(Connection connection) throws SQLException {
    return new TriggerGrants(
        query(connection, "SHOW GRANTS", row -> row.getString(1)),
        query(connection, "SELECT @@partial_revokes", row -> row.getBoolean(1)).get(0),
        foldsNames(connection));
  }

  private static boolean foldsNames(Connection connection) throws SQLException {
    return query(connection, "SELECT @@lower_case_table_names", row -> row.getInt(1)).get(0) != 0;
  }

  private static Relation relation(ResultSet row, boolean seesTriggers) throws SQLException {
    String type = row.getString(1);
    if (type.equals("VIEW")) {
      return Relation.VIEW;
    }
    if (row.getBoolean(2)) {
      return Relation.TABLE_WITH_TRIGGERS;
    }
    return seesTriggers ? Relation.TABLE : Relation.TABLE_WITH_UNKNOWN_TRIGGERS;
  }

  private static Cascade cascade(ResultSet row) throws SQLException {
    return new Cascade(
        new TableName(row.getString(1), row.getString(2)),
        new TableName(row.getString(3), row.getString(4)),
        row.getBoolean(5));
  }

  private static Collation collation(ResultSet row) throws SQLException {
    return new Collation(row.getInt(1), row.getString(2), row.getBoolean(3));
  }

  private static <T> List<T> query(
      Connection connection, String sql, RowMapper<T> mapper, String... arguments)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setQueryTimeout(TIMEOUT_SECONDS);
      for (int i = 0; i < arguments.length; i++) {
        statement.setString(i + 1, arguments[i]);
      }
      try (ResultSet rows = statement.executeQuery()) {
        List<T> mapped = new ArrayList<>();
        while (rows.next()) {
          mapped.add(mapper.map(rows));
        }
        return mapped;
      }
    }
  }

  private <T> T lookUp(LookUp<T> lookUp) {
    try (Connection connection = source.open()) {
      return lookUp.run(connection);
    } catch (SQLException e) {
      throw new CaptureException(
          Reason.SOURCE_UNAVAILABLE,
          "The source's catalog could not be read to tell what a logged statement changed.",
          "Check that the source is up and accepts one more connection from the capture's account.",
          e);
    }
  }
}
