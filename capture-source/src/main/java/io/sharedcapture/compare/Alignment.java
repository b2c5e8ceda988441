package io.sharedcapture.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Matches the compared columns of two tables, and checks that the servers order their keys alike.
 *
 * @param source the chosen columns
 * @param target the same columns in the same order, under the target's names and types
 * @param scope the condition for the source's rows in a merged target
 */
record Alignment(
    Server from, TableSchema source, Server to, TableSchema target, Optional<String> scope) {

  static Alignment of(Server from, Server to, TablePair tables) {
    TableSchema whole = schema(from, tables.source());
    TableSchema source = Schemas.select(whole, tables.columns());
    TableSchema target = schema(to, tables.target());
    if (source.name().equals(target.name()) && from.uuid().equals(to.uuid())) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The source and the target are the same table, " + source.name() + " on one server.",
          "Name the copy's server and database as the target.");
    }
    Function<Column, Column> copyOf = column -> find(target, tables.nameInTarget(whole, column));
    Optional<String> tenant = tables.tenantColumn().map(name -> find(target, name).name());
    List<Column> key = source.keyColumns().stream().map(copyOf).toList();
    for (int i = 0; i < key.size(); i++) {
      requireSameOrder(source.keyColumns().get(i), key.get(i), target);
    }
    return new Alignment(
        from,
        source,
        to,
        new TableSchema(
            target.name(),
            source.columns().stream().map(copyOf).toList(),
            uniqueIndex(target, tenant, key, source.key()),
            target.otherIndexes(),
            target.collation()),
        tenant.map(
            name ->
                "%s = _utf8mb4 x'%s'"
                    .formatted(
                        TableName.quote(name),
                        HexFormat.of().formatHex(source.name().database().getBytes(UTF_8)))));
  }

  Sides sides() {
    return new Sides(
        new Side(from, source, target, Optional.empty()), new Side(to, target, source, scope));
  }

  static TableSchema schema(Server server, TableName name) {
    Definition definition = server.definition(name);
    if (definition instanceof Definition.Found found) {
      return found.schema();
    }
    Problem problem = ((Definition.Refused) definition).problem();
    throw server.role() == Server.Role.SOURCE
        ? new CaptureException(problem, null)
        : server.role().unfit("cannot be compared. " + problem.detail(), problem.remedy());
  }

  private static Column find(TableSchema target, String name) {
    return target
        .findColumn(name)
        .orElseThrow(
            () ->
                Server.Role.TARGET.unfit(
                    target.name() + " has no column named " + name + ".",
                    "Choose the columns to compare, or give its name in the target."));
  }

  private static void requireSameOrder(Column source, Column target, TableSchema table) {
    ColumnType type = source.type();
    boolean sameFamily =
        type == target.type()
            || (type.isInteger() && target.type().isInteger())
            || (type.isText() && target.type().isText());
    if (!sameFamily
        || target.nullable()
        || !Objects.equals(source.collation(), target.collation())
        || !source.labels().equals(target.labels())) {
      throw Server.Role.TARGET.unfit(
          table.name() + " has a key column, " + target.name() + ", that is ordered differently.",
          "Make it NOT NULL, with the type, collation and labels that it has on the source.");
    }
  }

  /** Returns the target's index on the key, with its parts in the source's order and direction. */
  private static Index uniqueIndex(
      TableSchema target, Optional<String> tenant, List<Column> key, Index like) {
    List<String> names = key.stream().map(Column::name).toList();
    List<String> whole = Stream.concat(tenant.stream(), names.stream()).toList();
    String name =
        Schemas.indexes(target).stream()
            .filter(
                index ->
                    index.unique() && Set.copyOf(index.columnNames()).equals(Set.copyOf(whole)))
            .map(Index::name)
            .findFirst()
            .orElseThrow(
                () ->
                    Server.Role.TARGET.unfit(
                        target.name() + " has no unique index on " + whole + ".",
                        "Add one, or name the column by which it is merged."));
    return new Index(
        name,
        true,
        IntStream.range(0, names.size())
            .mapToObj(i -> new Index.Part(names.get(i), 0, like.parts().get(i).descending()))
            .toList());
  }
}
