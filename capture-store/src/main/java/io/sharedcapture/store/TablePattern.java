package io.sharedcapture.store;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.catalog.Listing;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names many tables, such as {@code shop.*} or {@code tenant_*.orders}. It is immutable.
 *
 * <p>{@code *} stands for any text, and is the only wildcard. In a part that is quoted, it is a
 * plain character. Letter case counts only to choose among names that differ in nothing else.
 */
public final class TablePattern {
  private final Glob database;
  private final Glob table;
  private final List<TablePattern> exclusions;

  private TablePattern(Glob database, Glob table, List<TablePattern> exclusions) {
    this.database = database;
    this.table = table;
    this.exclusions = exclusions;
  }

  /** Reads a pattern as {@link TableName#parse} reads a name. It need not have a wildcard. */
  public static TablePattern of(String asTyped) {
    TableName parts = TableName.parse(asTyped);
    String text = asTyped.strip();
    return new TablePattern(
        Glob.of(parts.database(), text.startsWith("`") || text.startsWith("\"")),
        Glob.of(parts.table(), !text.endsWith(parts.table())),
        List.of());
  }

  /** Leaves out the tables that any of these names or patterns matches. */
  public TablePattern excluding(String... asTyped) {
    return new TablePattern(
        database,
        table,
        Stream.concat(
                exclusions.stream(),
                Stream.of(required(asTyped, "list of exclusions")).map(TablePattern::of))
            .distinct()
            .sorted(Comparator.comparing(TablePattern::text))
            .toList());
  }

  /** Returns it as {@link #of} reads it, without its exclusions. */
  public String text() {
    return database + "." + table;
  }

  /** Returns its exclusions, as {@link #excluding} reads them. */
  public List<String> exclusions() {
    return exclusions.stream().map(TablePattern::text).toList();
  }

  /** Returns whether it can name more than one table. */
  public boolean hasWildcard() {
    return database.hasWildcard() || table.hasWildcard();
  }

  /** Returns whether a name fits it, in any letter case, and is not excluded. */
  public boolean matches(TableName name) {
    return database.matchesInAnyCase(name.database())
        && table.matchesInAnyCase(name.table())
        && exclusions.stream().noneMatch(exclusion -> exclusion.matches(name));
  }

  /**
   * Lists by name the tables that it stands for on a MySQL server, in the databases that pass a
   * test. It never stands for a view, for a table of the server or of this library, or for the
   * shadow table of an online schema change.
   */
  public List<TableName> tablesOn(Connection server, Predicate<String> databases)
      throws SQLException {
    Listing listing = new Listing(server);
    List<String> chosen = database.choose(listing.databases()).stream().filter(databases).toList();
    Map<String, Set<String>> found =
        listing.tables(chosen, table.plain()).stream()
            .collect(
                Collectors.groupingBy(
                    TableName::database,
                    TreeMap::new,
                    Collectors.mapping(TableName::table, Collectors.toCollection(TreeSet::new))));
    List<TableName> tables = new ArrayList<>();
    found.forEach(
        (in, names) ->
            table.choose(names).stream()
                .map(name -> new TableName(in, name))
                .filter(
                    name ->
                        matches(name)
                            && !(table.hasWildcard() && WorkingTables.include(name, names)))
                .forEach(tables::add));
    return tables;
  }

  /** Returns its two parts, with their wildcards as plain characters. */
  TableName asName() {
    return new TableName(database.plain(), table.plain());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TablePattern that
        && database.equals(that.database)
        && table.equals(that.table)
        && exclusions.equals(that.exclusions);
  }

  @Override
  public int hashCode() {
    return Objects.hash(database, table, exclusions);
  }

  @Override
  public String toString() {
    return text() + (exclusions.isEmpty() ? "" : " but " + String.join(", ", exclusions()));
  }
}
