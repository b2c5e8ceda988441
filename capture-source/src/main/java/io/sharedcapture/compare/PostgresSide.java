package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import io.sharedcapture.compare.Side.Fingerprint;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.internal.postgres.Catalogued;
import io.sharedcapture.sink.internal.postgres.Catalogued.Attribute;
import io.sharedcapture.sink.internal.postgres.Fields;
import io.sharedcapture.sink.internal.postgres.Names;
import io.sharedcapture.sink.internal.postgres.ReadBack;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.row.Reshaper;
import io.sharedcapture.values.internal.row.RowImages;
import io.sharedcapture.values.internal.sql.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements that read a copy in PostgreSQL. That server digests the source's rows too, after
 * reading them as its own types, so both digests are of the same kind.
 */
final class PostgresSide {
  /**
   * Some of the copy's keys.
   *
   * @param end the text of the last one's values, to go on from
   */
  record Page(List<Row> keys, List<String> end) {}

  private final Server server;
  private final TableSchema keySchema;

  /** For a key that no row of the source could have. */
  private final TableSchema textSchema;

  private final Reshaper toKey;
  private final Fields all;
  private final Fields key;
  private final Fields textKey;
  private final String from;

  /** The places of the key's columns, in the order of the copy's index. */
  private final List<Integer> indexOrder;

  PostgresSide(
      Server server,
      TableSchema whole,
      TableSchema source,
      TableSchema keySchema,
      TablePair tables,
      Substitutes substitutes) {
    Names names = new Names(substitutes);
    TableName name = new TableName(tables.target().database(), names.of(tables.target().table()));
    Catalogued table =
        server
            .use(sql -> Catalogued.read(sql, name))
            .orElseThrow(
                () ->
                    Server.Role.TARGET.unfit(
                        "has no table " + name + ".", "Check its name and its schema."));
    Function<String, Attribute> find =
        column ->
            table
                .find(names.of(column))
                .orElseThrow(
                    () ->
                        Server.Role.TARGET.unfit(
                            name + " has no column named " + column + ".",
                            "Choose the columns to compare, or give its name in the target."));
    Function<TableSchema, List<Attribute>> copied =
        part ->
            part.columns().stream()
                .map(column -> find.apply(tables.nameInTarget(whole, column)))
                .toList();
    List<Attribute> keyColumns = copied.apply(keySchema);
    Optional<Attribute> tenant = tables.tenantColumn().map(find);
    List<Attribute> unique = Stream.concat(tenant.stream(), keyColumns.stream()).toList();
    List<String> keyNames = keyColumns.stream().map(Attribute::name).toList();
    indexOrder =
        table
            .keyOn(unique)
            .orElseThrow(
                () ->
                    Server.Role.TARGET.unfit(
                        name
                            + " has no unique index on "
                            + unique.stream().map(Attribute::name).toList()
                            + ".",
                        "Add one, or name the column by which it is merged."))
            .parts()
            .stream()
            .map(part -> keyNames.indexOf(part.column()))
            .filter(place -> place >= 0)
            .toList();
    this.server = server;
    this.keySchema = keySchema;
    textSchema =
        TableSchema.of(
            source.name(),
            keySchema.columnNames().stream()
                .map(column -> Column.builder(column, ColumnType.LONGTEXT).build())
                .toList(),
            keySchema.columnNames().toArray(String[]::new));
    toKey = new Reshaper(source, keySchema, Map.of());
    all = new Fields(substitutes, source, source.columnNames(), copied.apply(source));
    key = new Fields(substitutes, keySchema, keySchema.columnNames(), keyColumns);
    textKey = new Fields(substitutes, textSchema, keySchema.columnNames(), keyColumns);
    from =
        " FROM %s t WHERE %s"
            .formatted(
                Names.quote(name),
                tenant
                    .map(
                        column ->
                            "t."
                                + Names.quote(column.name())
                                + " = "
                                + Names.literal(source.name().database()))
                    .orElse("TRUE"));
  }

  /** Returns whether the source could have a row with this key. */
  boolean suitsSource(Row someKey) {
    return someKey.schema().equals(keySchema);
  }

  /**
   * Returns the source's rows by the ids of their keys. What PostgreSQL cannot hold is like nothing
   * in it.
   */
  Map<String, Fingerprint> fingerprintsOf(List<Row> rows) {
    List<Row> keys = rows.stream().map(toKey::apply).toList();
    List<String> ids = digests(key, keys);
    List<String> digests = digests(all, rows);
    Map<String, Fingerprint> found = new LinkedHashMap<>();
    IntStream.range(0, rows.size())
        .forEach(i -> found.put(ids.get(i), new Fingerprint(keys.get(i), digests.get(i))));
    return found;
  }

  /** Returns those of the keys' rows that the copy has. */
  Map<String, Fingerprint> fingerprints(List<Row> keys) {
    Map<String, Fingerprint> found = new LinkedHashMap<>();
    for (boolean suited : new boolean[] {true, false}) {
      Fields fields = suited ? key : textKey;
      List<Row> some =
          keys.stream()
              .filter(each -> suitsSource(each) == suited && fields.canHold(each))
              .toList();
      // The limit makes each a look-up in the index, whatever the planner believes of the table.
      String query =
          "SELECT k.n, f.* FROM %s, LATERAL (SELECT %s, %s%s AND %s LIMIT 1) f"
              .formatted(
                  fields.table("k"),
                  digest(key, key.names("t.")),
                  digest(all, all.names("t.")),
                  from,
                  fields.match("k"));
      list(
              query,
              fields,
              some,
              row ->
                  Map.entry(
                      row.getString(2),
                      new Fingerprint(some.get(row.getInt(1) - 1), row.getString(3))))
          .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
    }
    return found;
  }

  /** Returns the keys that follow an earlier page's end, or the first ones. */
  Page keysAfter(List<String> end, int limit) {
    record Read(String id, List<String> texts, Optional<Row> key) {}
    int width = key.size();
    String order = indexOrder.stream().map(key.names("t.")::get).collect(Collectors.joining(", "));
    String after =
        end.isEmpty()
            ? ""
            : indexOrder.stream()
                .map(place -> Names.literal(end.get(place)))
                .collect(Collectors.joining(", ", " AND (" + order + ") > (", ")"));
    String query =
        "SELECT %s, %s, %s%s%s ORDER BY %s LIMIT %d"
            .formatted(
                String.join(", ", key.printed(key.names("t."))),
                String.join(", ", key.readable("t.")),
                digest(key, key.names("t.")),
                from,
                after,
                order,
                limit);
    List<Read> rows =
        server.use(
            sql ->
                sql.list(
                    query,
                    row -> {
                      List<String> texts = new ArrayList<>();
                      for (int i = 1; i <= width; i++) {
                        texts.add(nonNull(row.getString(i)));
                      }
                      return new Read(
                          row.getString(2 * width + 1), texts, ReadBack.row(keySchema, row, width));
                    }));
    // A key counts as the source's only if it comes back as it was.
    Iterator<String> ids =
        digests(key, rows.stream().flatMap(row -> row.key().stream()).toList()).iterator();
    List<Row> keys = new ArrayList<>();
    for (Read row : rows) {
      keys.add(
          row.key().isPresent() && ids.next().equals(row.id())
              ? row.key().get()
              : asText(row.texts()));
    }
    return new Page(keys, rows.isEmpty() ? end : rows.get(rows.size() - 1).texts());
  }

  private Row asText(List<String> texts) {
    Map<String, String> values = new HashMap<>();
    IntStream.range(0, texts.size())
        .forEach(i -> values.put(textSchema.columnNames().get(i), texts.get(i)));
    return RowImages.of(textSchema, values);
  }

  private static String nonNull(@Nullable String keyValue) {
    if (keyValue == null) {
      throw Server.Role.TARGET.unfit(
          "has a row with NULL in its key.", "Delete it, and make the key NOT NULL.");
    }
    return keyValue;
  }

  private List<String> digests(Fields fields, List<Row> rows) {
    Set<Row> unholdable =
        rows.stream().filter(row -> !fields.canHold(row)).collect(Collectors.toSet());
    Predicate<Row> held = row -> unholdable.isEmpty() || !unholdable.contains(row);
    String query =
        "SELECT %s FROM %s ORDER BY n"
            .formatted(digest(fields, fields.values("v")), fields.table("v"));
    Iterator<String> digests =
        list(query, fields, rows.stream().filter(held).toList(), row -> row.getString(1))
            .iterator();
    List<String> result = new ArrayList<>();
    rows.forEach(
        row -> result.add(held.test(row) ? digests.next() : "?" + Digest.of(RowImages.bytes(row))));
    return result;
  }

  private static String digest(Fields fields, List<String> values) {
    return "encode(sha256(convert_to(CAST(ROW(%s) AS text), 'UTF8')), 'hex')"
        .formatted(String.join(", ", fields.printed(values)));
  }

  private <T> List<T> list(String query, Fields fields, List<Row> rows, Sql.RowMapper<T> mapper) {
    return rows.isEmpty()
        ? List.of()
        : server.use(sql -> sql.list(query, mapper, fields.parameters(rows)));
  }
}
