package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What PostgreSQL's catalog says of a table.
 *
 * @param indexes those on plain columns and all rows
 * @param triggers the user's own that are enabled
 * @param originTriggers those of them that do not fire for a session that acts as a replica
 * @param hasForeignKeys whether it has one, or one refers to it
 * @param mayActAsReplica whether this account may turn foreign keys off
 * @param isOwn whether this account may alter it
 */
public record Catalogued(
    TableName name,
    List<Attribute> attributes,
    List<IndexEntry> indexes,
    long triggers,
    long originTriggers,
    boolean hasForeignKeys,
    boolean mayActAsReplica,
    boolean isOwn) {

  /** Gives the oid of the relation that has a schema's and a table's name. */
  static final String RELATION =
      """
      SELECT c.oid FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace s ON s.oid = c.relnamespace
      WHERE s.nspname = ? AND c.relname = ?""";

  /**
   * A column.
   *
   * @param computed whether it is generated, or an identity that no statement may write
   * @param exact whether its collation takes only identical text for equal
   */
  public record Attribute(
      String name,
      PostgresType type,
      boolean nullable,
      boolean hasDefault,
      boolean computed,
      boolean exact) {}

  /**
   * An index.
   *
   * @param constraint the name of the constraint that it serves, if any
   * @param immediate whether it is checked at once, rather than deferred
   */
  public record IndexEntry(
      String name,
      @Nullable String constraint,
      boolean primary,
      boolean unique,
      boolean immediate,
      List<Index.Part> parts) {
    List<String> columns() {
      return parts.stream().map(Index.Part::column).toList();
    }
  }

  /** Reads a table. There is none for a name that is free, or is a view's. */
  public static Optional<Catalogued> read(Sql sql, TableName name) throws SQLException {
    long oid = sql.number(RELATION + " AND c.relkind IN ('r', 'p')", name.database(), name.table());
    if (oid == 0) {
      return Optional.empty();
    }
    List<Attribute> attributes = attributes(sql, oid);
    List<IndexEntry> indexes = indexes(sql, oid);
    return sql.first(
        """
        SELECT count(*), count(*) FILTER (WHERE tgenabled = 'O'),
               EXISTS (SELECT 1 FROM pg_catalog.pg_trigger t JOIN pg_catalog.pg_constraint k ON k.oid = t.tgconstraint
                       WHERE t.tgrelid = %1$d AND k.contype = 'f'),
               has_parameter_privilege('session_replication_role', 'SET'),
               (SELECT pg_has_role(relowner, 'USAGE') FROM pg_catalog.pg_class WHERE oid = %1$d)
        FROM pg_catalog.pg_trigger WHERE tgrelid = %1$d AND NOT tgisinternal AND tgenabled <> 'D'"""
            .formatted(oid),
        row ->
            new Catalogued(
                name,
                attributes,
                indexes,
                row.getLong(1),
                row.getLong(2),
                row.getBoolean(3),
                row.getBoolean(4),
                row.getBoolean(5)));
  }

  /**
   * Finds a column by its name, or else in another letter case, as a name without quotes becomes.
   */
  public Optional<Attribute> find(String column) {
    return attributes.stream()
        .filter(attribute -> attribute.name().equalsIgnoreCase(column))
        .max(Comparator.comparing(attribute -> attribute.name().equals(column)));
  }

  /** Returns an index by which just these columns tell rows apart. */
  public Optional<IndexEntry> keyOn(List<Attribute> columns) {
    Set<String> wanted = columns.stream().map(Attribute::name).collect(Collectors.toSet());
    return indexes.stream()
        .filter(
            index ->
                index.unique() && index.immediate() && Set.copyOf(index.columns()).equals(wanted))
        .findFirst();
  }

  private static List<Attribute> attributes(Sql sql, long oid) throws SQLException {
    return sql.list(
        """
        SELECT a.attname, format_type(a.atttypid, a.atttypmod), NOT a.attnotnull,
               a.atthasdef OR a.attidentity <> '', a.attgenerated <> '' OR a.attidentity = 'a',
               coalesce(c.collisdeterministic, true)
        FROM pg_catalog.pg_attribute a LEFT JOIN pg_catalog.pg_collation c ON c.oid = a.attcollation
        WHERE a.attrelid = %d AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum"""
            .formatted(oid),
        row ->
            new Attribute(
                row.getString(1),
                PostgresType.parse(row.getString(2)),
                row.getBoolean(3),
                row.getBoolean(4),
                row.getBoolean(5),
                row.getBoolean(6)));
  }

  private static List<IndexEntry> indexes(Sql sql, long oid) throws SQLException {
    return sql.list(
        """
        SELECT c.relname,
               (SELECT min(CAST(conname AS text)) FROM pg_catalog.pg_constraint
                WHERE conrelid = i.indrelid AND conindid = i.indexrelid AND contype <> 'f'),
               i.indisprimary, i.indisunique, i.indimmediate,
               ARRAY(SELECT CAST(a.attname AS text) FROM generate_series(0, i.indnkeyatts - 1) n
                     JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[n] ORDER BY n),
               ARRAY(SELECT i.indoption[n] & 1 = 1 FROM generate_series(0, i.indnkeyatts - 1) n ORDER BY n)
        FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
        WHERE i.indrelid = %d AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL"""
            .formatted(oid),
        row -> {
          String[] columns = (String[]) row.getArray(6).getArray();
          Boolean[] descending = (Boolean[]) row.getArray(7).getArray();
          return new IndexEntry(
              row.getString(1),
              row.getString(2),
              row.getBoolean(3),
              row.getBoolean(4),
              row.getBoolean(5),
              IntStream.range(0, columns.length)
                  .mapToObj(i -> new Index.Part(columns[i], 0, descending[i]))
                  .toList());
        });
  }
}
