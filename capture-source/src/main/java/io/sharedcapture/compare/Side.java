package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.RowReader;
import io.sharedcapture.values.internal.row.SqlValues;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** The statements that read one of the two tables. */
final class Side {
  private static final int KEYS_PER_STATEMENT = 200;
  private static final int BYTES_AT_ONCE = 2 << 20;

  /** A row's digest can name any index. */
  private static final String SELECT =
      "SELECT /*+ SET_VAR(optimizer_switch = 'use_invisible_indexes=on') */ ";

  /**
   * The sum of a range's digests. Each digest covers its row's key, so no two rows can trade values
   * unseen, and two differences cancel with a chance of one in 2<sup>128</sup>.
   */
  record Checksum(long rows, String high, String low) {}

  /** One row: its key, and the digest of all its columns. */
  record Fingerprint(Row key, String digest) {}

  private final Server server;
  private final TableName table;
  private final TableSchema keySchema;
  private final RowLayout keyLayout;
  private final RowReader keyReader;
  private final String keyList;
  private final String keyDigest;
  private final String rowDigest;
  private final String from;
  private final TableSchema schema;
  private final Optional<String> scope;

  /**
   * Prepares the statements.
   *
   * @param scope the condition for a tenant's rows in a merged table
   */
  Side(Server server, TableSchema schema, TableSchema other, Optional<String> scope) {
    this.schema = schema;
    this.scope = scope;
    this.server = server;
    table = schema.name();
    keySchema =
        new TableSchema(table, schema.keyColumns(), schema.key(), List.of(), schema.collation());
    keyLayout = RowLayout.of(keySchema);
    keyReader = new RowReader(keyLayout);
    keyList = SqlValues.selectList(keySchema);
    keyDigest = Digests.of(schema.keyColumns(), other.keyColumns());
    rowDigest = Digests.ofRow(schema, other);
    from =
        " FROM " + table.quoted() + " FORCE INDEX (" + TableName.quote(schema.key().name()) + ")";
  }

  /**
   * Returns the key of about the range's nth row, if that is short of its bound. Any key inside a
   * range splits it soundly, so this asks for no order, which some indexes could only give by
   * sorting the rest of the table.
   */
  Optional<Row> cut(Range range, int rows) {
    KeyFilter where = filter().within(range, false);
    String query = "SELECT " + keyList + from + where.sql() + " LIMIT 1 OFFSET " + (rows - 1);
    return list(query, this::key).stream().findFirst();
  }

  /** Sums up to {@code limit} rows of the range. */
  Checksum checksum(Range range, int limit) {
    KeyFilter where = filter().within(range, true);
    String query =
        """
        %s COUNT(*), COUNT(digest),
          IFNULL(SUM(CAST(CONV(SUBSTRING(digest, 1, 16), 16, 10) AS UNSIGNED)), 0),
          IFNULL(SUM(CAST(CONV(SUBSTRING(digest, 17, 16), 16, 10) AS UNSIGNED)), 0)
        FROM (SELECT %s AS digest%s%s LIMIT %s) AS digests"""
            .formatted(SELECT, rowDigest, from, where.sql(), limit);
    return list(query, this::sum).get(0);
  }

  /** Returns up to {@code limit} rows of the range, by the digests of their keys. */
  Map<String, Fingerprint> fingerprints(Range range, int limit) {
    return fingerprints(filter().within(range, true), limit);
  }

  /** Returns those of the keys' rows that exist. */
  Map<String, Fingerprint> fingerprints(List<Row> keys) {
    Map<String, Fingerprint> found = new HashMap<>();
    byKeys(keys).forEach(where -> found.putAll(fingerprints(where, KEYS_PER_STATEMENT)));
    return found;
  }

  TableSchema keySchema() {
    return keySchema;
  }

  /** Returns the keys, as the table spells them, of the rows that these keys find. */
  Set<Row> existing(List<Row> keys) {
    Set<Row> found = new HashSet<>();
    byKeys(keys)
        .forEach(where -> found.addAll(list("SELECT " + keyList + from + where.sql(), this::key)));
    return found;
  }

  /** Hands over the range's whole rows, a few megabytes at a time. */
  void read(Range range, Consumer<List<Row>> taker) {
    read(filter().within(range, true), taker);
  }

  /** Hands over the whole rows that these keys find. */
  void read(List<Row> keys, Consumer<List<Row>> taker) {
    byKeys(keys).forEach(where -> read(where, taker));
  }

  private void read(KeyFilter where, Consumer<List<Row>> taker) {
    RowLayout layout = RowLayout.of(schema);
    RowReader reader = new RowReader(layout);
    String query =
        schema.columns().stream()
            .filter(column -> column.type() == ColumnType.JSON)
            .map(column -> ", " + SqlValues.jsonTypes(column))
            .collect(
                Collectors.joining(
                    "", "SELECT " + SqlValues.selectList(schema), from + where.sql()));
    server.use(
        sql -> {
          try (Statement statement = sql.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            statement.setFetchSize(Integer.MIN_VALUE); // The driver then holds one row at a time.
            ResultSet result = statement.executeQuery(query);
            for (boolean more = result.next(); more; ) {
              List<Row> rows = new ArrayList<>();
              for (long bytes = 0; more && bytes < BYTES_AT_ONCE; more = result.next()) {
                ByteWriter image = new ByteWriter();
                reader.append(result, image);
                rows.add(layout.row(image.array(), 0, image.size()));
                bytes += image.array().length;
              }
              taker.accept(rows);
            }
            return true;
          }
        });
  }

  private List<KeyFilter> byKeys(List<Row> keys) {
    List<KeyFilter> filters = new ArrayList<>();
    for (int i = 0; i < keys.size(); i += KEYS_PER_STATEMENT) {
      filters.add(filter().anyOf(keys.subList(i, Math.min(keys.size(), i + KEYS_PER_STATEMENT))));
    }
    return filters;
  }

  private KeyFilter filter() {
    return new KeyFilter(keySchema).and(scope);
  }

  private Map<String, Fingerprint> fingerprints(KeyFilter where, int limit) {
    String query = SELECT + keyList + ", " + keyDigest + ", " + rowDigest + from + where.sql();
    int width = keySchema.columns().size();
    Map<String, Fingerprint> found = new LinkedHashMap<>();
    list(
            query + " LIMIT " + limit,
            row ->
                Map.entry(
                    digest(row, width + 1), new Fingerprint(key(row), digest(row, width + 2))))
        .forEach(entry -> found.put(entry.getKey(), entry.getValue()));
    return found;
  }

  private Checksum sum(ResultSet row) throws SQLException {
    if (row.getLong(1) != row.getLong(2)) {
      throw tooLarge();
    }
    return new Checksum(row.getLong(1), row.getString(3), row.getString(4));
  }

  private String digest(ResultSet row, int column) throws SQLException {
    String digest = row.getString(column);
    if (digest == null) {
      throw tooLarge();
    }
    return digest;
  }

  private Row key(ResultSet row) throws SQLException {
    ByteWriter image = new ByteWriter();
    keyReader.append(row, image);
    return keyLayout.row(image.toByteArray(), 0, image.size());
  }

  private CaptureException tooLarge() {
    return server
        .role()
        .unfit(
            "cannot checksum a value of " + table + ", which exceeds its max_allowed_packet.",
            "Raise that setting, or leave the column out.");
  }

  private <T> List<T> list(String query, Sql.RowMapper<T> mapper) {
    return server.use(
        sql -> {
          try (Statement statement = sql.connection().createStatement()) {
            statement.setEscapeProcessing(false);
            try (ResultSet rows = statement.executeQuery(query)) {
              List<T> result = new ArrayList<>();
              while (rows.next()) {
                result.add(mapper.map(rows));
              }
              return result;
            }
          }
        });
  }
}
