package io.sharedcapture.values.internal.catalog;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.Parts;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Lists names from {@code information_schema}, without opening a table. */
public record Listing(Connection connection) {
  private static final Set<String> OF_THE_SERVER =
      Set.of("mysql", "sys", "information_schema", "performance_schema");

  /** Returns the databases that the account sees, but for the server's own. */
  public List<String> databases() throws SQLException {
    return new Sql(connection)
            .list("SELECT schema_name FROM information_schema.schemata", row -> row.getString(1))
            .stream()
            .filter(name -> !OF_THE_SERVER.contains(name))
            .toList();
  }

  /**
   * Returns the tables of these databases that may fit a name, in any letter case, and perhaps a
   * few more. Views are left out.
   *
   * @param name in which {@code *} stands for any text
   */
  public List<TableName> tables(List<String> databases, String name) throws SQLException {
    // No character that is left needs an escape, or depends on how the server folds case.
    String like = name.replaceAll("[^A-Za-z0-9_]+", "%").toLowerCase(Locale.ROOT);
    List<TableName> tables = new ArrayList<>();
    for (List<String> part : Parts.of(databases)) {
      tables.addAll(
          new Sql(connection)
              .list(
                  "SELECT table_schema, table_name FROM information_schema.tables"
                      + " WHERE table_type = 'BASE TABLE' AND LOWER(table_name) LIKE ?"
                      + " AND table_schema IN "
                      + Sql.marks(part.size()),
                  row -> new TableName(row.getString(1), row.getString(2)),
                  Stream.concat(Stream.of(like), part.stream()).toArray()));
    }
    return tables;
  }
}
