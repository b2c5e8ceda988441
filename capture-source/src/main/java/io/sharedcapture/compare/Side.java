package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The statements that read one of the two tables. */
final class Side {
  private static final int KEYS_PER_STATEMENT = 200;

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

  Side(Server server, TableSchema schema, TableSchema other) {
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
    KeyFilter where = new KeyFilter(keySchema).within(range, false);
    String query = "SELECT " + keyList + from + where.sql() + " LIMIT 1 OFFSET " + (rows - 1);
    return list(query, this::key).stream().findFirst();
  }

  /** Sums up to {@code limit} rows of the range. */
  Checksum checksum(Range range, int limit) {
    KeyFilter where = new KeyFilter(keySchema).within(range, true);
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
    return fingerprints(new KeyFilter(keySchema).within(range, true), limit);
  }

  /** Returns those of the keys' rows that exist. */
  Map<String, Fingerprint> fingerprints(List<Row> keys) {
    Map<String, Fingerprint> found = new HashMap<>();
    for (int i = 0; i < keys.size(); i += KEYS_PER_STATEMENT) {
      List<Row> some = keys.subList(i, Math.min(keys.size(), i + KEYS_PER_STATEMENT));
      found.putAll(fingerprints(new KeyFilter(keySchema).anyOf(some), some.size()));
    }
    return found;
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
