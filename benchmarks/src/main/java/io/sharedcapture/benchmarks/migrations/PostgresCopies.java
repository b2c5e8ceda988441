package io.sharedcapture.benchmarks.migrations;

import io.sharedcapture.testkit.server.PostgresServer;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Copies in PostgreSQL. Each server puts its own columns, rows and indexes into the same words. */
record PostgresCopies(String url, Application observer) implements Copies {
  /** What the sink is told to write for a NUL. */
  static final String NUL = "¿";

  /** For a MySQL type: the copy's type, and then how the source and the copy print a value. */
  private static final List<List<String>> TYPES =
      """
      int|smallint unsigned ; integer ; @ ; @
      bigint ; bigint ; @ ; @
      decimal(.*) ; numeric$1 ; @ ; @
      float ; real ; CONCAT(CAST(@ AS DOUBLE)) ; @::float8::text
      double ; double precision ; CONCAT(@) ; @::text
      (?:var)?char(.*) ; character varying$1 ; REPLACE(CONVERT(@ USING utf8mb4) COLLATE utf8mb4_0900_bin, CHAR(0 USING utf8mb4), '¿') ; @
      .*text|enum.* ; text ; CONVERT(@ USING utf8mb4) ; @
      set.* ; text[] ; @ ; array_to_string(@, ',')
      .*binary.*|.*blob ; bytea ; LOWER(HEX(@)) ; encode(@, 'hex')
      json ; jsonb ; @ ; @
      date ; date ; REPLACE(@, '0000-00-00', '-infinity') ; @::text
      datetime ; timestamp(0) without time zone ; REPLACE(@, '0000-00-00 00:00:00', '-infinity') ; @::text
      datetime(.*) ; timestamp$1 without time zone ; REPLACE(REPLACE(REPLACE(@, '.000000', ''), '.500000', '.5'), '0000-00-00 00:00:00', '-infinity') ; @::text
      timestamp ; timestamp(0) with time zone ; UNIX_TIMESTAMP(@) ; extract(epoch FROM @)::bigint
      """
          .lines()
          .map(line -> List.of(line.split(" ; ", -1)))
          .toList();

  static PostgresCopies create(PostgresServer server) throws SQLException {
    String database = server.createDatabase("migrations");
    // A sequence shows its count before the transaction has ended.
    server.execute(
        database,
        "CREATE SEQUENCE alters",
        "CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS $$BEGIN PERFORM nextval('alters'); END$$",
        "CREATE EVENT TRIGGER noted ON ddl_command_start WHEN TAG IN ('ALTER TABLE') EXECUTE FUNCTION note()");
    return new PostgresCopies(
        server.url(database),
        new Application(DriverManager.getConnection(server.url(database) + "&prepareThreshold=0")));
  }

  @Override
  public List<String> expected(Table source) {
    List<String> lines = new ArrayList<>();
    for (Table.Column column : source.columns()) {
      List<String> type = typeOf(column);
      lines.add(
          "column %s %s %s"
              .formatted(
                  column.name(),
                  column.type().replaceFirst("^(?:" + type.get(0) + ")$", type.get(1)),
                  column.rest().startsWith("YES")));
    }
    String indexes =
        """
        SELECT IF(MAX(non_unique), CONCAT('(', GROUP_CONCAT(column_name, IF(collation = 'D', ' DESC', '') ORDER BY seq_in_index SEPARATOR ', '), ')'),
                  CONCAT('unique ', GROUP_CONCAT(column_name ORDER BY BINARY column_name)))
        FROM information_schema.statistics WHERE table_schema = '%s' AND table_name = '%s'
        GROUP BY index_name HAVING MIN(index_type = 'BTREE' AND column_name IS NOT NULL)"""
            .formatted(source.database(), source.name());
    return lines(source, source.session(), lines, indexes, 2);
  }

  @Override
  public List<String> found(Table source) {
    List<String> lines = new ArrayList<>();
    observer
        .query(
            "SELECT attname, format_type(atttypid, atttypmod), (NOT attnotnull)::text FROM pg_attribute WHERE attrelid = '%s'::regclass AND attnum > 0 AND NOT attisdropped"
                .formatted(source.name()))
        .forEach(row -> lines.add("column " + String.join(" ", row)));
    String indexes =
        """
        SELECT CASE WHEN indisunique
          THEN (SELECT 'unique ' || string_agg(attname, ',' ORDER BY attname) FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey))
          ELSE replace(substring(pg_get_indexdef(indexrelid) FROM '\\(.*'), '"', '') END
        FROM pg_index WHERE indrelid = '%s'::regclass"""
            .formatted(source.name());
    return lines(source, observer, lines, indexes, 3);
  }

  @Override
  public long alters() {
    return Long.parseLong(observer.query("SELECT last_value FROM alters").get(0).get(0));
  }

  @Override
  public void rest() {
    observer.attempt("SELECT pg_sleep(0.1)");
  }

  @Override
  public void close() throws SQLException {
    observer.close();
  }

  /**
   * Adds the rows and the indexes. A virtual column that reads {@code at} has no one value, and an
   * index on long values is copied only if it is the key.
   */
  private static List<String> lines(
      Table source, Application server, List<String> lines, String indexes, int form) {
    List<Table.Column> columns = source.columns();
    List<String> zoned = source.zonedColumns();
    String values =
        columns.stream()
            .filter(column -> !zoned.contains(column.name()))
            .map(column -> typeOf(column).get(form).replace("@", column.name()))
            .collect(Collectors.joining(", "));
    server
        .query("SELECT " + values + " FROM " + source.name())
        .forEach(row -> lines.add("row " + row));
    List<String> longOnes =
        columns.stream()
            .filter(column -> column.type().matches(".*text|.*blob|.*\\(1000\\)"))
            .map(Table.Column::name)
            .toList();
    server.query(indexes).stream()
        .map(row -> "index " + row.get(0))
        .filter(line -> Stream.of(line.split("\\W+", -1)).noneMatch(longOnes::contains))
        .distinct()
        .forEach(lines::add);
    return lines.stream().sorted().toList();
  }

  private static List<String> typeOf(Table.Column column) {
    return TYPES.stream()
        .filter(type -> column.type().matches(type.get(0)))
        .findFirst()
        .orElseThrow();
  }
}
