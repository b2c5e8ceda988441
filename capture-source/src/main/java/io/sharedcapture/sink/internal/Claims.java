package io.sharedcapture.sink.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;
import io.sharedcapture.values.internal.row.SchemaCodec;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The table {@code capture_tables}, which says who feeds each target table of its database. A
 * merged table has a row for itself, which is no subscription's, and one for each tenant.
 *
 * @param ofMerged whether the row is the merged table's own
 */
record Claims(Target target, Route route, boolean ofMerged) {
  private static final String TABLE = "capture_tables";
  private static final String MERGED = "tenants, by column ";

  Claims(Target target, Route route) {
    this(target, route, false);
  }

  /**
   * This subscription's claim.
   *
   * @param token new with each load, since versions alone repeat in another log
   * @param schema the source's definition that the table was last brought in line with
   */
  record Claim(long token, TableSchema schema) {
    static Claim fresh(TableSchema schema) {
      return new Claim(RandomIds.next(), schema);
    }

    /** Returns the text that marks the alteration for an event as done. */
    String proof(long version) {
      return "Shared Capture " + Long.toHexString(token) + " version " + version;
    }
  }

  private record Stored(String capture, String subscription, Claim claim) {}

  /** Stops the subscription if its target is a table that nothing may feed. */
  void checkName() throws SQLException {
    TableName table = route.table();

    if (table.table().equalsIgnoreCase(TABLE) || table.table().equalsIgnoreCase("capture_ledger")) {
      throw route.unfit("has a name that the sink needs for itself", "Map it to another name.");
    }
    target.dialect().checkName(target, route);
  }

  void createIfMissing() throws SQLException {
    if (!target.exists(name())) {
      List<Column> columns =
          Stream.of(
                  Column.builder("table_name", ColumnType.VARBINARY).length(256),
                  Column.builder("capture", ColumnType.VARBINARY).length(256),
                  Column.builder("subscription", ColumnType.VARBINARY).length(1024),
                  Column.builder("token", ColumnType.BIGINT),
                  Column.builder("definition", ColumnType.LONGBLOB))
              .map(column -> column.nullable(false).build())
              .toList();
      target
          .dialect()
          .createOwn(
              target,
              TableSchema.of(name(), columns, "table_name"),
              "Which subscription of Shared Capture feeds which table");
    }
  }

  /** Returns the subscription's claim, if any, and stops it if another has the table. */
  Optional<Claim> find() throws SQLException {
    Optional<Stored> stored =
        target
            .sql()
            .first(
                "SELECT capture, subscription, token, definition FROM %s WHERE table_name = ?%s"
                    .formatted(target.quoted(name()), route.tenant() == null ? "" : " FOR SHARE"),
                row ->
                    new Stored(
                        new String(row.getBytes(1), UTF_8),
                        new String(row.getBytes(2), UTF_8),
                        new Claim(
                            row.getLong(3), SchemaCodec.read(new ByteReader(row.getBytes(4))))),
                key());
    Optional<Stored> foreign =
        stored.filter(
            row -> !row.capture().equals(capture()) || !row.subscription().equals(feeder()));
    if (foreign.isPresent()) {
      Stored other = foreign.get();
      throw route.unfit(
          other.capture().isEmpty()
              ? "is already fed by " + other.subscription()
              : "is already fed by subscription %s of capture %s"
                  .formatted(other.subscription(), other.capture()),
          "Map this subscription to another table, or merge tables of one name. If the other is gone for good, drop the table or"
              + " delete its row in "
              + name()
              + ", and resume this one.");
    }
    return stored.map(Stored::claim);
  }

  /** Call it after the event's last DDL, so that it commits with the cursor. */
  void save(Claim claim) throws SQLException {
    ByteWriter definition = new ByteWriter();
    TableSchema schema = claim.schema();
    // Without their own names, tenants that are alike have the same bytes.
    TableName name = route.tenant() == null ? schema.name() : route.table();
    SchemaCodec.write(
        new TableSchema(
            name, schema.columns(), schema.key(), schema.otherIndexes(), schema.collation()),
        definition);
    String statement =
        find().isPresent()
            ? "UPDATE %s SET capture = ?, subscription = ?, token = ?, definition = ? WHERE table_name = ?"
            : "INSERT INTO %s (capture, subscription, token, definition, table_name) VALUES (?, ?, ?, ?, ?)";
    target
        .sql()
        .update(
            statement.formatted(target.quoted(name())),
            capture().getBytes(UTF_8),
            feeder().getBytes(UTF_8),
            claim.token(),
            definition.toByteArray(),
            key());
  }

  /** Removes every claim on a table that is gone, with those of its tenants. */
  void remove() throws SQLException {
    String delete = "DELETE FROM " + target.quoted(name()) + " WHERE table_name ";
    target.sql().update(delete + "= ?", identity());
    target.sql().update(delete + "> ? AND table_name < ?", tenantKey("/"), tenantKey("0"));
  }

  /** Returns each definition that a tenant of the merged table has. */
  List<TableSchema> tenantDefinitions() throws SQLException {
    return target
        .sql()
        .list(
            "SELECT definition FROM %s WHERE table_name > ? AND table_name < ? ORDER BY table_name FOR SHARE"
                .formatted(target.quoted(name())),
            row -> row.getBytes(1),
            tenantKey("/"),
            tenantKey("0"))
        .stream()
        .collect(
            Collectors.toMap(
                ByteBuffer::wrap, bytes -> bytes, (one, same) -> one, LinkedHashMap::new))
        .values()
        .stream()
        .map(bytes -> SchemaCodec.read(new ByteReader(bytes)))
        .toList();
  }

  boolean arePresent() throws SQLException {
    return target.exists(name());
  }

  /** A merged table takes tenants from any capture. */
  private String capture() {
    return ofMerged ? "" : target.context().captureName();
  }

  private String feeder() {
    Route.Tenant tenant = route.tenant();
    return ofMerged && tenant != null ? MERGED + tenant.column() : route.subscription();
  }

  private byte[] key() throws SQLException {
    Route.Tenant tenant = route.tenant();
    return ofMerged || tenant == null ? identity() : tenantKey("/" + tenant.name());
  }

  /** Both names in full could exceed the column. */
  private byte[] tenantKey(String rest) throws SQLException {
    return (Digest.of(identity()).toString().substring(0, 24) + rest).getBytes(UTF_8);
  }

  private byte[] identity() throws SQLException {
    return target.dialect().identity(target, route);
  }

  private TableName name() {
    return new TableName(route.table().database(), TABLE);
  }
}
