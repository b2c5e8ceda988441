package io.sharedcapture.sink.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.SchemaCodec;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The table {@code capture_tables}, which says who feeds each target table of its database. */
record Claims(Target target, Route route) {
  private static final String TABLE = "capture_tables";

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
    if (target.dialect().leadsToSource(target, route)) {
      throw route.unfit(
          "is the source table itself", "Give the sink another server, database or mapping.");
    }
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
                "SELECT capture, subscription, token, definition FROM %s WHERE table_name = ?"
                    .formatted(target.quoted(name())),
                row ->
                    new Stored(
                        new String(row.getBytes(1), UTF_8),
                        new String(row.getBytes(2), UTF_8),
                        new Claim(
                            row.getLong(3), SchemaCodec.read(new ByteReader(row.getBytes(4))))),
                key());
    Optional<Stored> foreign =
        stored.filter(
            row ->
                !row.capture().equals(target.context().captureName())
                    || !row.subscription().equals(route.subscription()));
    if (foreign.isPresent()) {
      throw route.unfit(
          "is already fed by subscription %s of capture %s"
              .formatted(foreign.get().subscription(), foreign.get().capture()),
          "Map this subscription to another table. If the other is gone for good, drop the table or"
              + " delete its row in "
              + name()
              + ", and resume this one.");
    }
    return stored.map(Stored::claim);
  }

  /** Call it after the event's last DDL, so that it commits with the cursor. */
  void save(Claim claim) throws SQLException {
    ByteWriter definition = new ByteWriter();
    SchemaCodec.write(claim.schema(), definition);
    String statement =
        find().isPresent()
            ? "UPDATE %s SET capture = ?, subscription = ?, token = ?, definition = ? WHERE table_name = ?"
            : "INSERT INTO %s (capture, subscription, token, definition, table_name) VALUES (?, ?, ?, ?, ?)";
    target
        .sql()
        .update(
            statement.formatted(target.quoted(name())),
            target.context().captureName().getBytes(UTF_8),
            route.subscription().getBytes(UTF_8),
            claim.token(),
            definition.toByteArray(),
            key());
  }

  void remove() throws SQLException {
    target.sql().update("DELETE FROM " + target.quoted(name()) + " WHERE table_name = ?", key());
  }

  boolean arePresent() throws SQLException {
    return target.exists(name());
  }

  private byte[] key() throws SQLException {
    return target.dialect().identity(target, route);
  }

  private TableName name() {
    return new TableName(route.table().database(), TABLE);
  }
}
